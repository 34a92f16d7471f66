export { classifyRedisError, type RedisErrorKind } from './errors.js';
export type { RedisLike } from './client.js';
export { redisStore, type RedisStoreOptions } from './redis-store.js';
