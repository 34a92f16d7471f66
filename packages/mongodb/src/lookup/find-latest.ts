// Looks up the documents of many updates with one query, where `updateLookup` would run one query for each.

import type { Document } from '@tailrace/core';
import { elementsOf, endOfElement, subdocument } from '@tailrace/core/internal';
import type { Bson } from '../bson/library.js';
import type { DecodedEvent } from '../change/event.js';
import type { SourceInfo } from '../server/source-info.js';
import { hasValues } from './expected-key.js';
import { findImages } from './find-images.js';
import { readAfter, REPLY_BYTES, sendable } from './read-after.js';

/** The document of each update, or `null` if it is gone. An update whose document only the server can find is left out. */
export type LatestImages = Map<DecodedEvent, Buffer | null>;

const DOCUMENT_KEY = Buffer.from('\x03documentKey\0');
const ID = Buffer.from('_id\0');

/**
 * Takes updates of one collection. Returns `undefined` if there are several, and their documents are too large to hold
 * at once. `projection` must keep the fields of the document key.
 */
export async function findLatest(
  info: SourceInfo,
  updates: readonly DecodedEvent[],
  projection: Document | undefined,
  signal: AbortSignal,
): Promise<LatestImages | undefined> {
  const ids = new Map<string, unknown>();
  const sought = new Map<DecodedEvent, string>();
  for (const update of updates) {
    const text = idTextOf(update.bytes, startOfField(update.bytes, 0, DOCUMENT_KEY, 0) + DOCUMENT_KEY.length);
    const id = ids.get(text) ?? keyValueOf(update, '_id', info.bson);
    if (id === undefined) continue;
    ids.set(text, id);
    sought.set(update, text);
  }
  if (sought.size === 0) return new Map();

  const query = { ...shardKeyQuery([...sought.keys()], info.bson), _id: { $in: [...ids.values()] } };
  const pipeline = [{ $match: query }, ...(projection ? [{ $project: projection }] : [])];
  const found = new Map<string, Buffer[]>();
  let bytes = 0;
  for await (const reply of readAfter(info, updates, pipeline, signal)) {
    for (const document of reply) {
      const text = idTextOf(document, 0);
      if (!found.get(text)?.push(document)) found.set(text, [document]);
      bytes += document.length;
    }
    if (bytes > REPLY_BYTES && updates.length > 1) return undefined;
  }

  // The server has found an id that is equal to one of these but is written differently, as 1.0 is from 1.
  const hasOtherSpelling = [...found.keys()].some((text) => !ids.has(text));
  const images: LatestImages = new Map();
  const missed: DecodedEvent[] = [];
  for (const [update, text] of sought) {
    const image = withKeyOf(update, found.get(text) ?? []);
    if (image) images.set(update, image);
    else if (!hasOtherSpelling) missed.push(update);
  }
  const moved = info.deployment.sharded && missed.length > 0 ? await findImages(info, missed, signal) : new Map();
  if (!moved) return undefined;
  for (const update of missed) images.set(update, moved.get(update) ?? null);
  return images;
}

/** Two shards can hold the same `_id`. The rest of the document key tells their documents apart. */
function withKeyOf(update: DecodedEvent, documents: readonly Buffer[]): Buffer | undefined {
  if (Object.keys(update.fields.documentKey).length === 1) return documents.length === 1 ? documents[0] : undefined;
  const key = keyElementsOf(update).map((field) => [field.name, field] as const);
  return documents.find((document) => hasValues(document, key));
}

/** Conditions on the shard key, so that a router asks only the shards that have these documents. */
function shardKeyQuery(updates: readonly DecodedEvent[], bson: Bson): Document {
  const paths = Object.keys(updates[0]!.fields.documentKey).filter((path) => path !== '_id');
  const conditions = paths.map((path) => [path, updates.map((update) => keyValueOf(update, path, bson))] as const);
  const complete = conditions.filter(([, values]) => values.every((value) => value !== undefined && !isPattern(value)));
  return Object.fromEntries(complete.map(([path, values]) => [path, { $in: [...new Set(values)] }]));
}

/** In `$in`, these would be read as a pattern and as an operator. */
function isPattern(value: unknown): boolean {
  return classOf(value) === 'BSONRegExp' || (value instanceof Map && [...value.keys()].some((key) => key[0] === '$'));
}

const classOf = (value: unknown) => (value as { _bsontype?: unknown } | null)?._bsontype;

/** A field of the document key, as a value that the driver sends unchanged. It is `undefined` if there is none. */
function keyValueOf(update: DecodedEvent, path: string, bson: Bson): unknown {
  const value: unknown = update.fields.documentKey[path];
  const isPlain = typeof value === 'string' || typeof value === 'number' || value instanceof bson.ObjectId;
  if (isPlain && update.error === undefined) return value;
  const field = keyElementsOf(update).find(({ name }) => name === path);
  return field && sendable(field, bson)?.$literal;
}

const keyElementsOf = ({ bytes }: DecodedEvent) => elementsOf(subdocument(elementsOf(bytes), 'documentKey')!);

/** The bytes of the `_id` of the document that begins at `start`, as text. */
function idTextOf(bytes: Buffer, start: number): string {
  const at = startOfField(bytes, start, ID, 1);
  return bytes.toString('latin1', at, endOfElement(bytes, at));
}

/** Finds the element that has `text` at `offset`. It runs twice for each update, so unlike `elementsOf` it allocates nothing. */
function startOfField(bytes: Buffer, document: number, text: Buffer, offset: number): number {
  let at = document + 4;
  while (bytes[at] !== 0 && !text.every((byte, index) => bytes[at + offset + index] === byte))
    at = endOfElement(bytes, at);
  return at;
}
