export { mongoStore, type DbLike, type MongoStoreOptions } from './mongo-store.js';
export type { MongoTransaction } from './transactions.js';
