export { toExtendedJson } from './bson/extended-json.js';
export { mongoFeed, type DbLike } from './mongo-feed.js';
