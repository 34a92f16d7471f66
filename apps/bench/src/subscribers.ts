import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Where the writes go, and so what there is to subscribe to. */
export interface Layout {
  readonly databases: readonly string[];
  readonly collections: readonly string[];
  /** How many tenants each collection has. With one, a subscription has no filter. */
  readonly tenants: number;
}

export interface SubscribersRun extends Layout {
  readonly url: string;
  /** One `watch()` for everything, a subscription for each tenant of each collection, or one for a pattern. */
  readonly kind: 'bare' | 'each' | 'pattern';
}

export interface Subscribers extends AsyncDisposable {
  /** Resolves once `count` changes have come, with the delay of each in microseconds. */
  delays(count: number): Promise<number[]>;
}

/** Starts the subscribers in a process of their own, and resolves once they are all live. */
export async function startSubscribers(run: SubscribersRun): Promise<Subscribers> {
  const child = fork(new URL('subscribers-process.js', import.meta.url), [JSON.stringify(run)]);
  const exited = once(child, 'exit');
  const answer = async () => {
    const [message] = await Promise.race([once(child, 'message'), exited]);
    if (Array.isArray(message)) return message as number[];
    throw new Error(`The subscribers ended with code ${String(message)}`);
  };
  await answer();
  return {
    delays: (count) => (child.send(count), answer()),
    async [Symbol.asyncDispose]() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
