export type * from './bus.js';
export type { Message, MessageHeaders, MessageKey } from './format/message.js';
export { messaging } from './messaging.js';
export type * from './options.js';
export type { Peer, PeerSubscription } from './peers.js';
