import type { Change, ExactBson } from '@tailrace/core';
import { escapeControls } from '@tailrace/core/internal';
import { toExtendedJson } from '@tailrace/mongodb';
import { membersOf } from './members.js';

/**
 * A change as one line of Extended JSON. It is made from the server's bytes, since decoding them would round some
 * values.
 */
export function jsonLine(change: Change, bson: ExactBson): string {
  const key = toExtendedJson(bson.documentKey);
  const line =
    `{"type":"${change.type}","removed":${change.removed},"id":${membersOf(key).get('_id') ?? 'null'}` +
    `,"documentKey":${key},"database":${JSON.stringify(change.database ?? null)}` +
    `,"collection":${JSON.stringify(change.collection)}` +
    optional('document', bson.document) +
    optional('before', bson.before) +
    optional('update', bson.update) +
    `,"time":{"$date":"${change.time.toISOString()}"}` +
    `,"position":${JSON.stringify(change.position)},"version":${JSON.stringify(change.version)}` +
    `,"eventId":${JSON.stringify(change.eventId ?? null)}}`;
  // JSON allows some control characters unescaped, but a pipe often ends in a terminal, or in a reader that splits
  // lines at U+2028.
  return escapeControls(line);
}

function optional(name: string, document: Uint8Array | undefined): string {
  return document ? `,"${name}":${toExtendedJson(document)}` : '';
}
