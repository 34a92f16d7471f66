import { classifyRedisError } from './errors.js';

/** An ioredis `Redis` or `Cluster`. It is described by its shape, so that one from another copy of ioredis fits. */
export interface RedisLike {
  readonly status: string;
  readonly isCluster: boolean;
  on(event: string, listener: (error: unknown) => void): unknown;
  off(event: string, listener: (error: unknown) => void): unknown;
  eval(script: string, keyCount: number, ...keysAndArguments: string[]): Promise<unknown>;
  evalsha(digest: string, keyCount: number, ...keysAndArguments: string[]): Promise<unknown>;
}

/**
 * A `Cluster` whose login is refused keeps its commands queued for ever, and reports the refusal only as an event. This
 * returns a wrapper that makes a call reject with that refusal. It listens only while a call waits for a connection.
 */
export function rejectOnRefusedLogin(client: RedisLike): <T>(call: Promise<T>) => Promise<T> {
  const waiting = new Set<(error: unknown) => void>();

  function onNodeError(error: unknown): void {
    if (classifyRedisError(error) === 'refused') for (const reject of waiting) reject(error);
  }

  return (call) => {
    if (!client.isCluster || client.status === 'ready') return call;
    return new Promise((resolve, reject) => {
      function settle<V>(finish: (outcome: V) => void): (outcome: V) => void {
        return (outcome) => {
          if (waiting.delete(fail) && waiting.size === 0) client.off('node error', onNodeError);
          finish(outcome);
        };
      }
      const fail = settle(reject);
      if (waiting.add(fail).size === 1) client.on('node error', onNodeError);
      call.then(settle(resolve), fail);
    });
  };
}
