import type { Document, UpdateDescription } from '@tailrace/core';
import { documentOf, elementsOf, type Element } from '@tailrace/core/internal';
import { SOURCE_NOTE } from '@tailrace/filter';
import { decode } from '../bson/decode.js';
import type { Bson } from '../bson/library.js';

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
  /** With an `error`, as nearly as they can be read. */
  readonly fields: ServerEvent;
  readonly error: unknown;
}

const ENVELOPE = new Set(['_id', 'operationType', 'ns', 'to', 'wallTime', 'documentKey', 'splitEvent', SOURCE_NOTE]);
export const LOSSY = { validation: { utf8: false }, bsonRegExp: true } as const;

/** Invalid UTF-8 throws, and so does a regular expression that JavaScript cannot compile. That stays with its event. */
export function decodeEvent(bytes: Buffer, bson: Bson): DecodedEvent {
  try {
    return { bytes, fields: decode(bytes, bson) as ServerEvent, error: undefined };
  } catch (error) {
    return { bytes, fields: decodeLossily(elementsOf(bytes), bson), error };
  }
}

/** As nearly as it can be read: invalid UTF-8 becomes U+FFFD, and a regular expression stays a `BSONRegExp`. */
export function decodeLossily(elements: readonly Element[], bson: Bson): ServerEvent {
  try {
    return bson.deserialize(documentOf(elements), LOSSY) as ServerEvent;
  } catch {
    // The driver refuses a few values outright, such as a regular expression with an unknown flag.
    return bson.deserialize(documentOf(elements.filter(({ name }) => ENVELOPE.has(name))), LOSSY) as ServerEvent;
  }
}

/** Fragments have disjoint fields, except that each has a token and a number. The first one's token is kept. */
export function joinFragments(fragments: readonly Buffer[]): Buffer {
  return documentOf(
    fragments.flatMap((fragment, index) =>
      elementsOf(fragment).filter(({ name }) => name !== 'splitEvent' && (name !== '_id' || index === 0)),
    ),
  );
}
