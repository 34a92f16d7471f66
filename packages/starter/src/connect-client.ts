import { abortable, AbortScope, backoffDelay, markTokenFailures, sleep, Wakeup } from '@tailrace/core/internal';
import type { MongoClient, TopologyDescription, TopologyDescriptionChangedEvent } from 'mongodb';
import { awaitsInitiation, connectError, lastingTlsError, mayPass, type ConnectFailure } from './connect-failure.js';
import type { ClientLike } from './options.js';

/** The driver's 30 s is too long to learn of a wrong port. Whatever times out later is repeated anyway. */
export const CONNECT_MS = 5000;
/** For a server that sheds load. `subscribe` waits as long. */
const RETRY_FOR_MS = 20_000;
const BACKOFF = { min: 100, max: 2000 };

type Client = ClientLike & Partial<Pick<MongoClient, 'on' | 'off' | 'options'>>;

interface ConnectOptions {
  /** How messages speak of the server. */
  readonly server: string;
  /** Set if the client's own timeouts are not to be waited for. */
  readonly timeoutMs?: number;
}

/** Connects, through trouble that passes. It rejects with an error that names the cause. */
export async function connectClient(client: Client, { server, timeoutMs }: ConnectOptions): Promise<void> {
  markTokenFailures(client);
  using retrying = new AbortScope().abortAfter(RETRY_FOR_MS);
  for (let attempt = 1; ; attempt++) {
    const failure = await attemptToConnect(client, timeoutMs);
    if (!failure) return;
    if (mayPass(failure)) await sleep(backoffDelay(attempt, BACKOFF, Math.random()), retrying.signal);
    if (!mayPass(failure) || retrying.signal.aborted) throw connectError(server, failure);
  }
}

async function attemptToConnect(client: Client, timeoutMs: number | undefined): Promise<ConnectFailure | undefined> {
  using scope = new AbortScope();
  const noAnswer = (ms: number) => scope.abortAfter(ms, () => new Error(`no answer in ${ms / 1000} s`));
  if (timeoutMs !== undefined) noAnswer(timeoutMs);

  // A client that is connected or connecting has sent its events already.
  let topology = (client as { topology?: { description?: TopologyDescription } }).topology?.description;
  const changed = new Wakeup();
  function onChange({ newDescription }: TopologyDescriptionChangedEvent): void {
    // A client that gives up reports a last description, which is empty.
    if (newDescription.type === 'Unknown' && newDescription.servers.size === 0) return;
    topology = newDescription;
    const error = lastingTlsError(topology);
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
