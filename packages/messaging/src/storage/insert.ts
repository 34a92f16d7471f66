import type { Document } from '@tailrace/core';
import { mongoCodeOf } from '@tailrace/core/internal';
import type { StoredMessage } from '../format/message.js';
import { MAJORITY } from './collections.js';
import { findAll, type Send } from './database.js';

/** The server gives an insert up after this long. A recovery relies on that, to bound the time until its commit. */
export const INSERT_MS = 5000;
const DUPLICATE_KEY = 11000;

/**
 * Gives a function that inserts the messages in order, and can be called again after a failure. An earlier call may have
 * inserted some, and their ids keep them from being inserted twice.
 */
export function inserterOf(collection: string, messages: readonly StoredMessage[]): (send: Send) => Promise<void> {
  let rest = messages;
  return async (send) => {
    while (rest.length > 0) {
      try {
        await send({ insert: collection, documents: rest, ordered: true, maxTimeMS: INSERT_MS, ...MAJORITY });
        return;
      } catch (error) {
        if (mongoCodeOf(error) !== DUPLICATE_KEY) throw error;
        const committed = await committedIdsAmong(send, collection, rest);
        if (committed.size === 0) throw error;
        rest = rest.filter(({ _id }) => !committed.has(_id));
      }
    }
  };
}

/** The insert that has met a duplicate has waited for a majority to have that, so this finds it. */
async function committedIdsAmong(send: Send, collection: string, messages: readonly StoredMessage[]) {
  const filter = { _id: { $in: messages.map(({ _id }) => _id) } };
  const query = { filter, projection: { _id: 1 }, readConcern: { level: 'majority' } };
  return new Set((await findAll<Document>(send, collection, query)).map(({ _id }) => _id));
}
