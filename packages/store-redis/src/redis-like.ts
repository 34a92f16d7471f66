/** An ioredis `Redis` or `Cluster`, by its shape, so that one from another copy of ioredis fits. */
export interface RedisLike {
  readonly status: string;
  readonly isCluster: boolean;
  on(event: string, listener: (error: unknown) => void): unknown;
  off(event: string, listener: (error: unknown) => void): unknown;
  eval(script: string, keyCount: number, ...keysAndArguments: string[]): Promise<unknown>;
  evalsha(digest: string, keyCount: number, ...keysAndArguments: string[]): Promise<unknown>;
}
