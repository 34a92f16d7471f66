import { startProxy, type ServerNode, type TcpProxy } from '@tailrace/test-rig';
import { MongoClient, type Db, type Document } from 'mongodb';
import { CONSUMERS, DATABASE, findProcessName, type Mode } from '../settings.js';
import type { Poller } from './poller.js';
import { MEMBERS, startServers } from './servers.js';
import { Sessions } from './sessions.js';
import { startRoutingProxy } from './routing-proxy.js';

/** The run's own clients notice a fault quickly, so that they add little to the measured times. Consumers use defaults. */
const SHORT_TIMEOUTS = {
  heartbeatFrequencyMS: 500,
  minHeartbeatFrequencyMS: 100,
  connectTimeoutMS: 2500,
  serverSelectionTimeoutMS: 5000,
  socketTimeoutMS: 10_000,
};

export interface Server {
  readonly role: 'member' | 'router' | 'config server';
  readonly name: string;
  readonly node: ServerNode;
  /** Connects directly, so that faults of the sockets do not hit it. */
  readonly client: MongoClient;
}

export interface Cluster {
  /** The members of the replica set, or of the shard that has the store. */
  readonly members: readonly Server[];
  /** `members`, followed on a sharded cluster by the other shard's one member. */
  readonly dataMembers: readonly Server[];
  /** What clients connect to: the routers, or else the members. */
  readonly endpoints: readonly Server[];
  readonly servers: readonly Server[];
  readonly sessions: Sessions;
  readonly db: Db;
  urlOf(processName: string): string;
  proxiesOf(whom: { consumer: number; everyone: boolean }): TcpProxy[];
  /** Returns the primary once every member has a new write, so that losing any one member leaves a majority. */
  primaryOnceReplicated(): Promise<Server>;
  /** Returns the former primary. */
  stepDown(): Promise<Server>;
  command(members: readonly Server[], command: Document): Promise<Document[]>;
  failPoint(members: readonly Server[], name: string, mode: 'alwaysOn' | 'off', data?: Document): Promise<unknown>;
}

/** The servers, with a proxy between each endpoint and each consumer. */
export async function startCluster(
  mode: Mode,
  poller: Poller,
  defer: (cleanup: () => PromiseLike<unknown>) => void,
): Promise<Cluster> {
  const proxies = Array.from({ length: CONSUMERS }, (): TcpProxy[] => []);
  const sessions = new Sessions();

  async function advertise(port: number): Promise<number> {
    const ports: number[] = [];
    for (const own of proxies) {
      const proxy = await startProxy(port);
      defer(() => proxy.stop());
      own.push(proxy);
      ports.push(proxy.port);
    }
    const routingProxy = await startRoutingProxy((handshake) => {
      const found = findProcessName(handshake.toString('latin1'));
      return found ? { port: ports[found.consumer]!, onData: sessions.listenTo(found.name) } : { port };
    });
    defer(() => routingProxy[Symbol.asyncDispose]());
    return routingProxy.port;
  }

  const started = await startServers(mode, advertise);
  // This client does not retry writes, so that an election leaves the outcome of some of them unknown.
  const client = new MongoClient(started.url, {
    ...SHORT_TIMEOUTS,
    retryWrites: false,
    w: 'majority',
    readConcernLevel: 'majority',
  });
  const dataMembers = serversOf('member', started.dataNodes);
  const routers = serversOf('router', started.routers);
  const servers = [...dataMembers, ...routers, ...serversOf('config server', started.configServers)];
  const members = dataMembers.slice(0, MEMBERS);
  defer(async () => {
    await started.stop();
    await Promise.allSettled([client, ...servers.map((server) => server.client)].map((own) => own.close()));
  });
  const db = client.db(DATABASE);
  if (mode === 'sharded')
    await poller.retry('the database', () => db.admin().command({ enableSharding: DATABASE, primaryShard: 'shard0' }));

  const command: Cluster['command'] = (some, body) =>
    Promise.all(
      some.map((member) => poller.retry(Object.keys(body)[0]!, () => member.client.db('admin').command(body))),
    );

  const primaryOnceReplicated = () =>
    poller.retry('all members to replicate', async () => {
      await db.collection('replication-check').insertOne({}, { writeConcern: { w: MEMBERS, wtimeoutMS: 2000 } });
      const primary = members[(await command(members, { hello: 1 })).findIndex((hello) => hello.isWritablePrimary)];
      if (!primary) throw new Error('There is no primary');
      return primary;
    });

  return {
    members,
    dataMembers,
    endpoints: routers.length > 0 ? routers : members,
    servers,
    sessions,
    db,
    command,
    primaryOnceReplicated,
    urlOf: (name) => `${started.url}${started.url.includes('?') ? '&' : '?'}appName=${name}`,
    proxiesOf: ({ consumer, everyone }) => (everyone ? proxies.flat() : proxies[consumer]!),
    failPoint: (some, name, mode, data = {}) => command(some, { configureFailPoint: name, mode, data }),
    stepDown: () =>
      poller.retry('a step-down', async () => {
        const primary = await primaryOnceReplicated();
        await primary.client.db('admin').command({ replSetStepDown: 3, secondaryCatchUpPeriodSecs: 2 });
        return primary;
      }),
  };
}

function serversOf(role: Server['role'], nodes: readonly ServerNode[]): Server[] {
  return nodes.map((node, index) => ({
    role,
    name: `${role} ${index}`,
    node,
    client: new MongoClient(`mongodb://127.0.0.1:${node.port}`, { ...SHORT_TIMEOUTS, directConnection: true }),
  }));
}
