// When a raw `aggregate` or command fails with "not primary" or "shutting down", the driver keeps the error's
// `topologyVersion` undecoded. Comparing that throws a TypeError: from the next heartbeat, and from any other call that
// fails on that node, which is then not retried. With no version, the driver takes the next one as newer.
//
// So this file relies on an internal: the description in a `serverDescriptionChanged` event is the very object that the
// driver keeps, and it can be altered. The root's test/raw-errors.test.ts fails if a driver changes that.

import type { MongoClient, ServerDescriptionChangedEvent } from 'mongodb';

/** A reply can come after its reader has stopped, so this one listener stays for as long as the client does. */
export function guardAgainstRawErrors(client: MongoClient): void {
  if (!client.listeners('serverDescriptionChanged').includes(dropRawVersion))
    client.on('serverDescriptionChanged', dropRawVersion);
}

function dropRawVersion({ newDescription }: ServerDescriptionChangedEvent): void {
  if (ArrayBuffer.isView(newDescription.topologyVersion)) newDescription.topologyVersion = null;
}
