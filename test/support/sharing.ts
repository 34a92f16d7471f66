import { Cursors } from '@tailrace/core';
import { memoryStore } from '@tailrace/starter';
import { until } from '@tailrace/test-rig';
import { BSON, MongoClient } from 'mongodb';
import { onTestFinished } from 'vitest';
import { collect, range } from './scene.ts';

/** A subscription for each tenant, from 0 up, to the orders that have its number. */
export const tenants = (model, count, options = {}) =>
  Promise.all(
    range(count).map((tenant) => collect(model, { id: `tenant${tenant}`, filter: { where: { tenant } }, ...options })),
  );

export const cursorOf = ({ subscription }) => subscription.status().partitions[0]?.cursor;

/** Resolves to the cursor once it is the only one, has that many members, and has opened for them all. */
export function onOneCursor(model, members) {
  const list = () => model.capability(Cursors).list();
  const isLive = () => model.status().every(({ state }) => state !== 'starting');
  return until(() => list().length === 1 && list()[0].members.length === members && isLive() && list()[0], {
    message: () => `${members} members on one cursor, and not ${JSON.stringify(list())}`,
  });
}

/**
 * Resolves to the entry in the server's list of cursors once it is the only one and `isWanted` accepts its cursor. A
 * single listing can miss the current cursor, and can still show one that has just been replaced.
 */
export const onlyCursor = ({ cursors }, isWanted = () => true) =>
  until(async () => {
    const listed = await cursors();
    return listed.length === 1 && isWanted(listed[0].cursor) && listed[0];
  });

/** Kills the cursor of a listed entry. The driver reads a small id as a number, but the server accepts only a long. */
export const killCursor = (db, { ns, cursor }) =>
  db.command({ killCursors: ns.slice(ns.indexOf('.') + 1), cursors: [BSON.Long.fromValue(cursor.cursorId)] });

/** Kills the cursor that reads for all the tenants, and never an earlier one that read for only some of them. */
export async function killTenantsCursor({ db, cursors }, count) {
  const readsForAll = ({ originatingCommand }) =>
    range(count).every((tenant) => JSON.stringify(originatingCommand).includes(`{"fullDocument.tenant":${tenant}}`));
  await killCursor(db, await onlyCursor({ cursors }, readsForAll));
}

/** Opens Tailrace on a client that records its commands, and counts the events and bytes that the server sends. */
export async function watchCommands({ url, db, open }, options = {}) {
  const client = new MongoClient(url, { monitorCommands: true });
  onTestFinished(() => client.close());
  const pipelines = [];
  let listings = 0;
  client.on('commandStarted', ({ commandName }) => (listings += Number(commandName === 'listCollections')));
  const sent = { events: 0, bytes: 0 };
  client.on('commandStarted', ({ command }) => command.pipeline && pipelines.push(command.pipeline));
  client.on('commandSucceeded', ({ reply }) => {
    const cursor = reply.cursor instanceof Uint8Array ? BSON.deserialize(reply.cursor) : reply.cursor;
    const batch = cursor?.nextBatch ?? cursor?.firstBatch ?? [];
    sent.events += batch.filter((each) => 'operationType' in each).length;
    sent.bytes += BSON.calculateObjectSize(reply);
  });
  const commands = {
    listings: () => listings,
    streams: () => pipelines.filter(([first]) => first.$changeStream?.startAtOperationTime),
    lookups: () => pipelines.filter(([first]) => first.$match?._id),
  };
  const tailrace = await open({ client, database: db.databaseName, store: memoryStore(), ...options });
  return { tailrace, commands, sent };
}
