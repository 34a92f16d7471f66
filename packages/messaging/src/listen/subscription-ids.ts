// Positions and dead letters are stored under these ids, so their text must never change.

import { createHash } from 'node:crypto';

/** An id may have 200 characters, and some room is left for `directIdOf` or a number. */
const LONGEST = 190;
const KEPT_BEFORE_HASH = 140;

const segment = (text: string) => text.replaceAll('%', '%25').replaceAll('/', '%2F');

function idOf(...segments: string[]): string {
  const id = segments.map(segment).join('/');
  if (id.length <= LONGEST) return id;
  const start = Array.from(id).slice(0, KEPT_BEFORE_HASH).join('');
  return `${start}%%${createHash('sha256').update(id).digest('base64url')}`;
}

export const groupIdOf = (collection: string, topic: string, group: string) => idOf(collection, topic, 'group', group);

export const answerIdOf = (collection: string, topic: string) => idOf(collection, topic, 'answer');

/** For the subscription that takes what is addressed to this process, beside the one that it shares with others. */
export const directIdOf = (sharedId: string) => `${sharedId}/direct`;

/** Nothing is stored under the ids that begin with the following. `reserveId` completes them. */
export const localPrefixOf = (collection: string, topic: string) => idOf(collection, topic, 'local');

export const inboxPrefixOf = (collection: string) => idOf(collection, 'inbox');
