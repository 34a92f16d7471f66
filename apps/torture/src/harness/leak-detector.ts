import type { Document } from 'mongodb';
import type { LeftCursor, Leftovers } from '../check/evidence.js';
import { DATABASE } from '../settings.js';
import type { Cluster, Server } from './cluster.js';
import type { Poller } from './poller.js';

const CURRENT_OP = { allUsers: true, idleCursors: true, idleSessions: true, localOps: true };
/** A router tells its shards to close a cursor after it has answered, and a cursor in use closes when its read returns. */
const CLOSING_MS = 3000;

/** The namespace of a stream on one of the run's collections or databases, or on the whole deployment. */
const isWatched = (ns: string) => ns.startsWith(DATABASE) || ns === 'admin.$cmd.aggregate';

/** Finds the cursors and transactions that are left open on any server. */
export class LeakDetector {
  readonly #abandoned = new Map<string, LeftCursor>();
  readonly #cluster: Cluster;
  readonly #poller: Poller;
  readonly #boundMs: number;

  constructor(cluster: Cluster, poller: Poller, boundMs: number) {
    this.#cluster = cluster;
    this.#poller = poller;
    this.#boundMs = boundMs;
  }

  /** Notes the cursors that nobody has read within the bound, because a fault that kills their server would hide them. */
  async noteIdleCursors(): Promise<void> {
    const since = new Date(Date.now() - this.#boundMs);
    const idle = await this.#cursors({ type: 'idleCursor', 'cursor.lastAccessDate': { $lt: since } });
    for (const [id, cursor] of idle) this.#abandoned.set(id, cursor);
  }

  /** Call this once every consumer has ended. */
  async findLeftovers(): Promise<Pick<Leftovers, 'cursors' | 'transactions'>> {
    const since = Date.now();
    await this.#poller.until('the servers to finish closing', () => Date.now() > since + CLOSING_MS);
    // Routers are left out: they hold no locks, and they list a session's last transaction even after its commit.
    const transactions = await this.#find(this.#cluster.dataMembers, { 'transaction.parameters.autocommit': false });
    return {
      cursors: [...new Map([...this.#abandoned, ...(await this.#cursors({}))]).values()],
      transactions: transactions.map(({ server, operation }) => `on ${server.name}: ${JSON.stringify(operation)}`),
    };
  }

  /** Finds the consumers' cursors and any other change stream, such as the operator's, but not the servers' own cursors. */
  async #cursors(match: Document): Promise<[string, LeftCursor][]> {
    const found = await this.#find(this.#cluster.servers, { cursor: { $exists: true }, ...match });
    return found.flatMap(({ server, operation: { ns, lsid, cursor } }): [string, LeftCursor][] => {
      const owner = lsid && this.#cluster.sessions.ownerOf(lsid.id.toString('hex'));
      if (!owner && !(cursor.tailable && isWatched(ns))) return [];
      const times = `opened at ${cursor.createdDate.toISOString()} and last read at ${cursor.lastAccessDate.toISOString()}`;
      const description = `${cursor.tailable ? 'a stream' : 'a query'} of ${ns} on ${server.name}, ${times}`;
      const isOnConfigServer = server.role === 'config server';
      const [batches, lastReadAt] = [cursor.nBatchesReturned, cursor.lastAccessDate.getTime()];
      return [[`${server.name} ${cursor.cursorId}`, { owner, description, isOnConfigServer, batches, lastReadAt }]];
    });
  }

  async #find(servers: readonly Server[], match: Document): Promise<{ server: Server; operation: Document }[]> {
    const pipeline = [{ $currentOp: CURRENT_OP }, { $match: match }];
    const found = await Promise.all(
      servers.map(async (server) => {
        const read = () => server.client.db('admin').aggregate(pipeline).toArray();
        return (await this.#poller.retry('$currentOp', read)).map((operation) => ({ server, operation }));
      }),
    );
    return found.flat();
  }
}
