// Users' sinks store event ids, so the text that these functions return must never change.

import { createHash } from 'node:crypto';
import { elementsOf, subdocument } from '@tailrace/core/internal';
import { tokenBefore, type Token } from '../position/token.js';

/** Identifies one collection in one snapshot. The event ids of its rows are derived from this. */
export interface RowSource {
  readonly ns: { readonly db: string; readonly coll: string };
  /** If a collection is replaced during a scan, the scan reads both under one name. The UUID tells them apart. */
  readonly uuid: string;
  /** The token of the snapshot's start time. */
  readonly version: string;
}

const TIME_LENGTH = tokenBefore({ t: 0, i: 0 }).length;
const HASH_LENGTH = 16;
const LONGEST_QUICK_TOKEN = 1024;
/** The length of a SHA-256 digest. */
const LONGEST_ROW_KEY = 43;

const scratch = Buffer.alloc(LONGEST_QUICK_TOKEN + 4);
const words = new DataView(scratch.buffer, scratch.byteOffset, scratch.length);

const digest = (text: string) => createHash('sha256').update(text).digest('base64url');

/**
 * The id is the change's cluster time and a hash of its resume token. The token holds the collection's UUID, the
 * change's index in its transaction and the document key, so no other change has the same one.
 */
export function eventIdOfChange(token: Token): string {
  const hash = token.length <= LONGEST_QUICK_TOKEN ? quickHash(token) : digest(token).slice(0, HASH_LENGTH);
  return token.slice(0, TIME_LENGTH) + hash;
}

/** Returns a function that makes a row's event id from the BSON elements of its document key, in base64url. */
export function eventIdsOfRows({ ns, uuid, version }: RowSource): (key: string) => string {
  const prefix = `r${digest(JSON.stringify([ns.db, ns.coll, uuid, version])).slice(0, HASH_LENGTH)}`;
  return (key) => prefix + (key.length <= LONGEST_ROW_KEY ? key : digest(key));
}

/** The elements of the `documentKey` field, in base64url. */
export function rowKeyOf(event: Buffer): string {
  const key = subdocument(elementsOf(event), 'documentKey')!;
  return key.toString('base64url', 4, key.length - 1);
}

/** A 96-bit hash that costs a fraction of SHA-256. It only has to tell apart the changes of one cluster time. */
function quickHash(token: Token): string {
  const length = scratch.write(token, 'latin1');
  words.setInt32(length, 0);
  let a = length;
  let b = length;
  let c = length;
  for (let at = 0; at < length; at += 4) {
    const word = words.getInt32(at, true);
    a = Math.imul(a ^ word, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b ^ word, 0x85ebca6b);
    b ^= b >>> 13;
    c = Math.imul(c ^ word, 0xc2b2ae35);
    c ^= c >>> 16;
  }
  words.setInt32(0, a);
  words.setInt32(4, b);
  words.setInt32(8, c);
  return scratch.toString('base64url', 0, 12);
}
