import { abortable, AbortScope, backoffDelay, markTokenFailures, sleep, Wakeup } from '@tailrace/core/internal';
import type { MongoClient, TopologyDescriptionChangedEvent } from 'mongodb';
import {
  awaitsInitiation,
  connectError,
  permanentTlsError,
  isTransient,
  type ConnectFailure,
} from './connect-failure.js';
import { supplyOsModule } from './driver-internals/os-module.js';
import { currentTopologyOf } from './driver-internals/topology.js';
import type { ClientLike } from './options.js';

/** The driver's default of 30 s is too long to learn of a wrong port. Once connected, whatever times out is retried. */
export const CONNECT_MS = 5000;
/** How long to keep trying a server that is overloaded. `subscribe` waits as long. */
const RETRY_FOR_MS = 20_000;
const BACKOFF = { min: 100, max: 2000 };

type Client = ClientLike & Partial<Pick<MongoClient, 'on' | 'off' | 'options'>>;

interface ConnectOptions {
  /** The name of the server in error messages. */
  readonly server: string;
  /** Ends an attempt sooner than the client's own timeouts would. */
  readonly timeoutMs?: number;
}

/** Connects, and retries after transient failures. It rejects with an error that names the cause. */
export async function connectClient(client: Client, { server, timeoutMs }: ConnectOptions): Promise<void> {
  markTokenFailures(client);
  await supplyOsModule(client);
  using retrying = new AbortScope().abortAfter(RETRY_FOR_MS);
  for (let attempt = 1; ; attempt++) {
    const failure = await attemptToConnect(client, timeoutMs);
    if (!failure) return;
    if (isTransient(failure)) await sleep(backoffDelay(attempt, BACKOFF, Math.random()), retrying.signal);
    if (!isTransient(failure) || retrying.signal.aborted) throw connectError(server, failure);
  }
}

async function attemptToConnect(client: Client, timeoutMs: number | undefined): Promise<ConnectFailure | undefined> {
  using scope = new AbortScope();
  const noAnswer = (ms: number) => scope.abortAfter(ms, () => new Error(`no answer in ${ms / 1000} s`));
  if (timeoutMs !== undefined) noAnswer(timeoutMs);

  let topology = currentTopologyOf(client);
  const changed = new Wakeup();
  function onChange({ newDescription }: TopologyDescriptionChangedEvent): void {
    // A client that gives up emits an empty description last. Keep the one before, which has the servers' errors.
    if (newDescription.type === 'Unknown' && newDescription.servers.size === 0) return;
    topology = newDescription;
    const error = permanentTlsError(topology);
    if (error) scope.abort(error);
    changed.wake();
  }

  client.on?.('topologyDescriptionChanged', onChange);
  try {
    await abortable(client.connect(), scope.signal);
    // A direct connection succeeds also before rs.initiate(), which a start-up script may be about to run.
    if (awaitsInitiation(topology)) noAnswer(CONNECT_MS);
    while (awaitsInitiation(topology)) {
      await changed.wait(scope.signal);
      scope.signal.throwIfAborted();
    }
    return undefined;
  } catch (error) {
    return { error, topology, options: client.options ?? {} };
  } finally {
    client.off?.('topologyDescriptionChanged', onChange);
  }
}
