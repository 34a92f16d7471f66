// Turns the bytes of the server's change event into the change that a handler gets. `DecodedEvent` decodes them, and
// `buildChange` makes the change.

import type { Change, ChangeType, Delivered, Document, Position, UpdateDescription } from '@tailrace/core';
import { documentOf, elementsOf, type Element } from '@tailrace/core/internal';
import { SOURCE_NOTE } from '@tailrace/filter';
import { decode } from '../bson/decode.js';
import type { Bson } from '../bson/library.js';
import type { Token } from '../position/token.js';
import { transactionIdOf } from './transaction-id.js';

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
  readonly lsid?: Document;
  readonly txnNumber?: unknown;
  readonly splitEvent?: { readonly fragment: number; readonly of: number };
}

const ENVELOPE = new Set([
  '_id',
  'operationType',
  'ns',
  'to',
  'wallTime',
  'documentKey',
  'lsid',
  'txnNumber',
  'splitEvent',
  SOURCE_NOTE,
]);
export const LOSSY = { validation: { utf8: false }, bsonRegExp: true } as const;

/**
 * An event's bytes with their decoded fields. It is a class and not an object literal for the reason given at `Plain`.
 */
export class DecodedEvent {
  readonly bytes: Buffer;
  /** If `error` is set, these come from `decodeLossily`. */
  readonly fields: ServerEvent;
  /**
   * Set if the event holds invalid UTF-8, or a regular expression that JavaScript cannot compile. Other events of the
   * same reply are not affected.
   */
  readonly error: unknown;
  /** The event's own resume token, unless the constructor was given another. */
  readonly token: Token;

  /** With `fields`, the bytes are not decoded again. */
  constructor(bytes: Buffer, bson: Bson, token?: Token, fields?: ServerEvent) {
    this.bytes = bytes;
    try {
      this.fields = fields ?? (decode(bytes, bson) as ServerEvent);
    } catch (error) {
      this.fields = decodeLossily(elementsOf(bytes), bson);
      this.error = error;
    }
    this.token = token ?? this.fields._id._data;
  }
}

/** Decodes as much as possible: invalid UTF-8 becomes U+FFFD, and a regular expression stays a `BSONRegExp`. */
export function decodeLossily(elements: readonly Element[], bson: Bson): ServerEvent {
  try {
    return bson.deserialize(documentOf(elements), LOSSY) as ServerEvent;
  } catch {
    // The driver refuses a few values outright, such as a regular expression with an unknown flag.
    return bson.deserialize(documentOf(elements.filter(({ name }) => ENVELOPE.has(name))), LOSSY) as ServerEvent;
  }
}

/**
 * Describes how to read the bytes behind a change. They differ for an event, a projected event and a snapshot's row.
 */
export interface Shape {
  /** Converts the bytes to the fields of a change event. Only the codec calls this. */
  readonly elementsOf: (bytes: Buffer) => Element[];
  readonly projectUpdate?: (update: UpdateDescription) => UpdateDescription;
}

/** A change as it was delivered, whatever a handler has done to the object since. */
export interface Original {
  readonly type: ChangeType;
  readonly position: Position;
  readonly version: string;
  readonly eventId: string;
  readonly elements: readonly Element[];
}

export const PLAIN_EVENT: Shape = { elementsOf };

// `new Plain()` makes the same object as `{}`, but avoids V8's pretenuring. When V8 finds that the objects from one
// literal are all still alive, as the changes of a slice are, it may allocate all later ones in the old generation.
// With a literal that affects about one run in four, and nearly doubles the work.
function Plain() {}
Plain.prototype = Object.prototype;

// When a base constructor returns its argument, a subclass puts its private fields on that argument. `OriginalFields`
// uses this to attach the bytes to a change cheaply, while the change still logs, spreads, clones and compares as a
// plain object.
class ReturnsTarget {
  constructor(target: object) {
    return target;
  }
}

class OriginalFields extends ReturnsTarget {
  readonly #bytes: Buffer;
  readonly #shape: Shape;
  readonly #type: ChangeType;
  readonly #position: Position;
  readonly #version: string;
  readonly #eventId: string;

  constructor(target: Delivered, bytes: Buffer, shape: Shape) {
    super(target);
    this.#bytes = bytes;
    this.#shape = shape;
    this.#type = target.type;
    this.#position = target.position;
    this.#version = target.version;
    this.#eventId = target.eventId;
  }

  static read(target: object): Original | undefined {
    if (!(#bytes in target)) return undefined;
    const elements = target.#shape.elementsOf(target.#bytes);
    return {
      type: target.#type,
      position: target.#position,
      version: target.#version,
      eventId: target.#eventId,
      elements,
    };
  }

  static size(target: object): number {
    return #bytes in target ? target.#bytes.length : 0;
  }
}

/** The size of a change's bytes. Returns zero for anything that `buildChange` did not make. */
export function sizeOf(change: unknown): number {
  return typeof change === 'object' && change !== null ? OriginalFields.size(change) : 0;
}

/** Returns `undefined` for anything that `buildChange` did not make. */
export function originalOf(change: unknown): Original | undefined {
  return typeof change === 'object' && change !== null ? OriginalFields.read(change) : undefined;
}

export function buildChange(
  bytes: Buffer,
  fields: ServerEvent,
  type: ChangeType,
  position: Position,
  version: string,
  eventId: string,
  shape: Shape,
): Change {
  const { documentKey, fullDocument, updateDescription } = fields;
  const change = new (Plain as unknown as new () => Record<keyof Change, unknown>)();
  change.type = type;
  // A `fullDocument` of `null` means that the server looked the document up, and it had been deleted.
  change.removed = type === 'delete' || type === 'leave' || fullDocument === null;
  change.id = documentKey._id;
  change.documentKey = documentKey;
  change.database = fields.ns!.db;
  change.collection = fields.ns!.coll!;
  change.document = fullDocument ?? undefined;
  change.before = fields.fullDocumentBeforeChange ?? undefined;
  change.update = updateDescription && shape.projectUpdate ? shape.projectUpdate(updateDescription) : updateDescription;
  change.time = fields.wallTime;
  change.position = position;
  change.version = version;
  change.eventId = eventId;
  change.transactionId = transactionIdOf(fields.lsid, fields.txnNumber);
  return new OriginalFields(change as Delivered, bytes, shape) as unknown as Change;
}
