export { mongoStore, type DbLike, type MongoStoreOptions } from './mongo-store.js';
