import { TailraceError, type FeedRequest } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Root } from './formats.js';
import { collectionOf, isSameSource } from './stored-source.js';

/** Refuses a request that the stored positions were not made for. */
export function checkDefinition(root: Root, { id, source, keyBy }: FeedRequest): void {
  const wayOut = 'Use another id, or give up the stored position with admin(id).forget().';
  if (!isSameSource(root.source, source.collection)) {
    const [stored, asked] = [collectionOf(root.source), source.collection].map(quote);
    const message = `${quote(id)} is stored for the collection ${stored}, and cannot go on with ${asked}. ${wayOut}`;
    throw new TailraceError('DEFINITION_MISMATCH', message);
  }
  if ((root.keyBy ?? '_id') !== (keyBy ?? '_id')) {
    const [stored, asked] = [root.keyBy, keyBy].map((path) => quote(path ?? '_id'));
    const message = `${quote(id)} is stored with the key ${stored}, and cannot go on with keyBy ${asked}. ${wayOut}`;
    throw new TailraceError('DEFINITION_MISMATCH', message);
  }
}
