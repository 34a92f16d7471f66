import { documentOf, elementsOf } from '@tailrace/core';
import type { Document, Element, UpdateDescription } from '@tailrace/core';
import { SOURCE_NOTE } from '@tailrace/filter';
import { BSON } from 'mongodb';
import { decode } from '../bson/decode.js';

/** A change event as the server sends it. */
export interface ServerEvent {
  readonly _id: { readonly _data: string };
  readonly operationType: string;
  readonly ns?: { readonly db: string; readonly coll?: string };
  readonly to?: { readonly db: string; readonly coll: string };
  readonly wallTime: Date;
  readonly documentKey: Document;
  readonly fullDocument?: Document | null;
  readonly fullDocumentBeforeChange?: Document | null;
  readonly updateDescription?: UpdateDescription;
  readonly splitEvent?: { readonly fragment: number; readonly of: number };
}

export interface DecodedEvent {
  readonly bytes: Buffer;
  /** With an `error`, only what names the change. */
  readonly fields: ServerEvent;
  readonly error: unknown;
}

const ENVELOPE = new Set(['_id', 'operationType', 'ns', 'to', 'wallTime', 'documentKey', 'splitEvent', SOURCE_NOTE]);

/** Invalid UTF-8 throws, and so does a regular expression that JavaScript cannot compile. That stays with its event. */
export function decodeEvent(bytes: Buffer): DecodedEvent {
  try {
    return { bytes, fields: decode(bytes) as ServerEvent, error: undefined };
  } catch (error) {
    return { bytes, fields: decodeLossily(elementsOf(bytes)), error };
  }
}

/** What names a change whose content cannot be decoded. */
export function decodeLossily(elements: readonly Element[]): ServerEvent {
  const envelope = documentOf(elements.filter(({ name }) => ENVELOPE.has(name)));
  return BSON.deserialize(envelope, { validation: { utf8: false }, bsonRegExp: true }) as ServerEvent;
}

/** Fragments have disjoint fields, except that each has a token and a number. The first one's token is kept. */
export function joinFragments(fragments: readonly Buffer[]): Buffer {
  return documentOf(
    fragments.flatMap((fragment, index) =>
      elementsOf(fragment).filter(({ name }) => name !== 'splitEvent' && (name !== '_id' || index === 0)),
    ),
  );
}
