// Encodes a document that the user's code may have altered since it was decoded. Every value comes from the document as
// it is now. The stored bytes are used only where they still decode to that value, and then they supply what decoding
// has lost: the type of a number, a date outside JavaScript's range, and the order of numeric keys.

import { isDate, isMap, isRegExp, isSet, isUint8Array } from 'node:util/types';
import type { Document } from '@tailrace/core';
import {
  documentOf,
  elementsOf,
  embedded,
  isPlainObject,
  messageOf,
  quote,
  type Element,
} from '@tailrace/core/internal';
import { BSON } from 'mongodb';
import { toOwnValue } from './own-value.js';
import { stringOf, Type } from './types.js';

type Value = Pick<Element, 'type' | 'value'>;
type Field = readonly [name: string, value: unknown];

/** More than the server stores, so only a document that contains itself gets this deep. */
const DEEPEST = 250;
const INDEX = /^(?:0|[1-9]\d*)$/;
const NULL: Value = { type: Type.null, value: Buffer.alloc(0) };

class UnwritableValue extends Error {}

/** Returns `stored` itself if nothing was altered. An error names the value's path, which begins with `name`. */
export function encodeDocument(name: string, document: unknown, stored: Buffer | undefined): Buffer {
  const encoded = encode(document, stored && { type: Type.document, value: stored }, [name]);
  if (encoded?.type !== Type.document) throw new UnwritableValue(`${name} is not an object`);
  return encoded.value;
}

/** Returns `undefined` for a value that the driver would leave out too, such as a function. */
function encode(value: unknown, stored: Value | undefined, path: string[]): Value | undefined {
  try {
    if (path.length > DEEPEST) throw new RangeError('it contains itself, or is nested too deeply');
    if (typeof value === 'object' && value !== null) return encodeObject(value, stored, path);
    if (stored && decodesTo(stored, value)) return stored;
    return encodePrimitive(value);
  } catch (cause) {
    if (cause instanceof UnwritableValue) throw cause;
    throw new UnwritableValue(`${quote(path.join('.'))} cannot be written, because ${messageOf(cause)}`);
  }
}

function decodesTo({ type, value }: Value, primitive: unknown): boolean {
  switch (type) {
    case Type.string:
    case Type.symbol:
      return stringOf(value) === primitive;
    case Type.double:
      return Object.is(value.readDoubleLE(), primitive);
    case Type.int32:
      return Object.is(value.readInt32LE(), primitive);
    case Type.int64:
      return Number.isSafeInteger(primitive) && Object.is(Number(value.readBigInt64LE()), primitive);
    case Type.boolean:
      return (value[0] === 1) === primitive;
    case Type.null:
      return primitive === null;
    case Type.undefined:
      return primitive === undefined;
    default:
      return false;
  }
}

function encodePrimitive(value: unknown): Value | undefined {
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) {
    throw new RangeError('it is an integer of more than 64 bits');
  }
  return byDriver(value);
}

function encodeObject(object: Document, stored: Value | undefined, path: string[]): Value | undefined {
  if (Array.isArray(object)) return encodeArray(object, stored, path);
  // This comes first because a stored document may have a field that is named `_bsontype`.
  if (isPlainObject(object as unknown)) return encodeFields(Object.entries(object), stored, path);
  if (isDate(object)) return encodeDate(object, stored);
  if (isRegExp(object)) return encodeRegExp(object, stored);
  if (isUint8Array(object)) return byDriver(object);
  if (isSet(object)) return encodeArray([...object], stored, path);
  if (isMap(object)) {
    const fields = Array.from(object, ([name, value]): Field => [String(name), value]);
    return encodeFields(fields, stored, path);
  }
  if (object._bsontype !== undefined) return encodeBsonValue(object, stored, path);
  // A schema's output may hold instances of any class, such as a URL, whose fields are often private.
  const convert: unknown = object.toBSON ?? object.toJSON;
  const converted: unknown = typeof convert === 'function' ? convert.call(object) : object;
  return converted === object ? encodeFields(Object.entries(object), stored, path) : encode(converted, stored, path);
}

function encodeFields(fields: Field[], stored: Value | undefined, path: string[]): Value {
  const old = stored?.type === Type.document ? elementsOf(stored.value) : [];
  const oldByName = new Map(old.map((element) => [element.name, element]));
  const elements: Element[] = [];
  for (const [name, value] of inStoredOrder(fields, old)) {
    if (name.includes('\0')) throw new RangeError('the name of one of its fields has a NUL character');
    const element = encodeElement(name, value, oldByName.get(name), path);
    if (element) elements.push(element);
  }
  return containerOf(Type.document, elements, old, stored);
}

/** JavaScript lists the keys that look like integers first, so the order of such an object's keys says nothing. */
function inStoredOrder(fields: Field[], old: readonly Element[]): Field[] {
  if (!INDEX.test(fields[0]?.[0] ?? '')) return fields;
  const places = new Map(old.map(({ name }, index) => [name, index]));
  const placeOf = ([name]: Field) => places.get(name) ?? old.length;
  return fields.toSorted((a, b) => placeOf(a) - placeOf(b));
}

function encodeArray(items: readonly unknown[], stored: Value | undefined, path: string[]): Value {
  const old = stored?.type === Type.array ? elementsOf(stored.value) : [];
  // If the length has changed, the items may have moved, and a stored item could be taken for another one.
  const counterparts = old.length === items.length ? old : [];
  const elements = Array.from(items, (item, index) => {
    const name = String(index);
    return encodeElement(name, item, counterparts[index], path) ?? embedded(name, NULL.value, NULL.type);
  });
  return containerOf(Type.array, elements, old, stored);
}

function encodeElement(name: string, value: unknown, old: Element | undefined, path: string[]): Element | undefined {
  path.push(name);
  const encoded = encode(value, old, path);
  path.pop();
  return encoded === old ? old : encoded && embedded(name, encoded.value, encoded.type);
}

function containerOf(type: number, elements: Element[], old: Element[], stored: Value | undefined): Value {
  const isUnaltered = elements.length === old.length && elements.every((element, index) => element === old[index]);
  return stored?.type === type && isUnaltered ? stored : { type, value: documentOf(elements) };
}

function encodeDate(date: Date, stored: Value | undefined): Value {
  const storedMs = stored?.type === Type.date && new Date(Number(stored.value.readBigInt64LE())).getTime();
  if (stored && Object.is(storedMs, date.getTime())) return stored;
  // The driver would write it as the first of January 1970.
  if (Number.isNaN(date.getTime())) throw new RangeError('it is an invalid Date');
  return byDriver(date)!;
}

/** Decoding drops or renames some of the flags. */
function encodeRegExp(pattern: RegExp, stored: Value | undefined): Value {
  return stored?.type === Type.regex && String(decodedOf(stored)) === String(pattern) ? stored : byDriver(pattern)!;
}

function encodeBsonValue(value: Document, stored: Value | undefined, path: string[]): Value {
  if (value._bsontype === 'DBRef') return encodeReference(value, stored, path);
  if (value._bsontype === 'Code') return encodeCode(value, stored, path);
  if (stored?.type === Type.objectId && value._bsontype === 'ObjectId') {
    if (value.toHexString() === stored.value.toString('hex')) return stored;
  }
  const encoded = byDriver(toOwnValue(value, BSON))!;
  return stored && isSame(stored, encoded) ? stored : encoded;
}

/** The driver decodes a DBPointer to this class too, reorders the fields, and splits a `$ref` that has a dot. */
function encodeReference(reference: Document, stored: Value | undefined, path: string[]): Value {
  const fieldsOf = ({ collection, oid, db, fields }: Document) =>
    Object.entries({ $ref: collection, $id: oid, $db: db ?? undefined, ...fields });
  const encoded = encodeFields(fieldsOf(reference), stored, path);
  if (stored?.type !== Type.document && stored?.type !== Type.dbPointer) return encoded;
  const old = decodedOf(stored);
  return old instanceof BSON.DBRef && isSame(encodeFields(fieldsOf(old), stored, path), encoded) ? stored : encoded;
}

function encodeCode({ code, scope }: Document, stored: Value | undefined, path: string[]): Value {
  const text = byDriver(String(code))!.value;
  if (!scope) return { type: Type.code, value: text };
  const oldScope = stored?.type === Type.codeWithScope && stored.value.subarray(8 + stored.value.readInt32LE(4));
  const fields = encodeFields(Object.entries(scope), oldScope ? embedded('', oldScope) : undefined, path);
  const value = Buffer.concat([Buffer.alloc(4), text, fields.value]);
  value.writeInt32LE(value.length);
  return { type: Type.codeWithScope, value };
}

const isSame = (a: Value, b: Value) => a.type === b.type && a.value.equals(b.value);

const byDriver = (value: unknown): Value | undefined => elementsOf(BSON.serialize({ value }))[0];

const decodedOf = ({ type, value }: Value): unknown => BSON.deserialize(documentOf([embedded('v', value, type)])).v;
