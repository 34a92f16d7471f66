import { isDate, isRegExp, isUint8Array } from 'node:util/types';
import type { Change, ChangeRef, Codec, Document, Position } from '@tailrace/core';
import { shallowCopyOfBsonValue } from './driver-internals/bson-value.js';

/**
 * A change that is in flight. The user's code may alter, freeze or empty the object that it gets, so this first copies
 * what a retry, a notice or the status will need. Each read of `documentKey` or `time` gives a new copy.
 */
export class HeldChange implements ChangeRef {
  readonly database: string | undefined;
  readonly collection: string;
  readonly position: Position;
  /** A copy of the document key. In the usual case of no other field it is only the `_id`, which saves an object. */
  readonly #key: unknown;
  readonly #isKeyOnlyId: boolean;
  readonly #ms: number;
  readonly #codec: Codec | undefined;
  /** The change's fields as they were delivered. Two arrays cost much less to make than `{ ...change }` does. */
  readonly #names: readonly string[];
  readonly #values: unknown[];
  #change: Change;
  #mayBeAltered = false;

  constructor(change: Change, codec: Codec | undefined) {
    this.database = change.database;
    this.collection = change.collection;
    this.position = change.position;
    this.#isKeyOnlyId = hasOnlyId(change.documentKey);
    this.#key = copyOf(this.#isKeyOnlyId ? change.documentKey._id : change.documentKey);
    this.#ms = change.time.getTime();
    this.#codec = codec;
    this.#change = change;
    this.#names = Object.keys(change);
    this.#values = Object.values(change);
  }

  get documentKey(): Document {
    const key = copyOf(this.#key);
    return this.#isKeyOnlyId ? { _id: key } : (key as Document);
  }

  get time(): Date {
    return new Date(this.#ms);
  }

  /** The object to give the codec, which knows a change by its identity. Its fields may have been altered. */
  get delivered(): Change {
    return this.#change;
  }

  /** The change to give the user's code. Any field that an earlier call has replaced or deleted is restored. */
  forCall(): Change {
    if (this.#mayBeAltered) this.#restore();
    this.#mayBeAltered = true;
    return this.#change;
  }

  /** Call this when a schema has replaced the document with its output, so that every later call gets that output. */
  keepOutput(): void {
    const index = this.#names.indexOf('document');
    if (index >= 0) this.#values[index] = this.#change.document;
    this.#mayBeAltered = false;
  }

  /**
   * Alterations inside a document are not undone. Decoding it again would also undo what a wrapper of the feed has
   * done.
   */
  #restore(): void {
    const { documentKey, time } = this;
    const delivered = Object.fromEntries(this.#names.map((name, index) => [name, this.#values[index]]));
    const fields = { ...delivered, id: documentKey._id, documentKey, time };
    const descriptors = Object.entries(Object.getOwnPropertyDescriptors(fields));
    if (descriptors.every(([name, field]) => Reflect.defineProperty(this.#change, name, field))) return;
    this.#change = Object.assign(this.#unfrozen(), symbolFieldsOf(this.#change), fields) as Change;
  }

  /** A new object that the codec knows as this change, to replace one that the user's code has frozen. */
  #unfrozen(): object {
    const codec = this.#codec;
    try {
      return codec?.decode(codec.encode(this.#change)) ?? {};
    } catch {
      // A wrapper of the feed has made this change itself, so the codec does not know it.
      return {};
    }
  }
}

/** A wrapper of the feed may have added such fields. */
function symbolFieldsOf({ ...fields }: object): object {
  return Object.fromEntries(Object.getOwnPropertySymbols(fields).map((key) => [key, Reflect.get(fields, key)]));
}

function hasOnlyId(documentKey: Document): boolean {
  let hasId = false;
  for (const name in documentKey) {
    if (name !== '_id') return false;
    hasId = true;
  }
  return hasId;
}

/** A deep copy of a decoded BSON value, whose classes may come from any copy of the driver. */
function copyOf<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return withCopiedFields({ ...value });
  const { _bsontype: type } = value as Document;
  if (type === 'ObjectId') return new prototype.constructor(value);
  if (type !== undefined) return withCopiedFields(shallowCopyOfBsonValue(value));
  if (Array.isArray(value)) return value.map(copyOf) as T;
  if (isDate(value)) return new Date(value.getTime()) as T;
  if (isUint8Array(value)) return Uint8Array.prototype.slice.call(value) as T;
  return isRegExp(value) ? (new RegExp(value) as T) : value;
}

function withCopiedFields<T extends Document>(copy: T): T {
  for (const name in copy) if (typeof copy[name] === 'object') copy[name] = copyOf(copy[name]);
  return copy;
}
