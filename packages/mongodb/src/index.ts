export { toExtendedJson } from './bson/extended-json.js';
export { bsonOf, type Bson, type BsonClasses } from './bson/library.js';
export { convertBson } from './bson/own-value.js';
export { currentBson, type CurrentBson } from './change/current-bson.js';
export { toChangeJson } from './format/change-json.js';
export {
  MESSAGE_FORMATS,
  toMessage,
  type ChangeMessage,
  type MessageFormat,
  type MessageOptions,
} from './format/message.js';
export { mongoFeed, type DbLike, type MongoFeedOptions } from './mongo-feed.js';
export { momentOfTime } from './point-in-time/moment.js';
export { watchdogTimeoutOf, type WatchdogOptions } from './watchdog/watchdog.js';
export { obstacleToWatching } from './server/support.js';
