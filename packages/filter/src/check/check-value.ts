import type { Document } from '@tailrace/core';
import { invalidOption } from '@tailrace/core/internal';
import { bsonClassOf, fieldsOf, isDocument, kindOf } from '../values/kind.js';
import { member, refusal } from './refusal.js';

// The pipeline holds `where` up to four times and some levels down, in a command of at most 16 MB and 200 levels.
const DEEPEST = 50;
const LARGEST = 1024 * 1024;
const BYTES_A_VALUE = 16;

/** Refuses what the driver would drop, change or choke on. Every later walk relies on it to be finite. */
export function checkValue(name: string, root: unknown): void {
  const parents: unknown[] = [];
  let size = 0;

  function visit(path: string, value: unknown, keySize: number): void {
    size += BYTES_A_VALUE + keySize + payloadOf(value);
    if (size > LARGEST) throw refusal(name, 'is larger than 1 MiB. Narrow it, and test the rest in your code.');
    const held = heldBy(value);
    const inner = held ?? value;
    if (!Array.isArray(inner) && !isDocument(inner)) return checkLeaf(path, value);
    // A path through one of the driver's classes is not how a program would name the place.
    if (parents.includes(value)) throw refusal(held ? name : path, 'contains itself. Remove the cycle.');
    if (parents.push(value) > DEEPEST) throw refusal(name, `is nested more than ${DEEPEST} levels deep. Flatten it.`);

    if (Array.isArray(inner)) {
      for (const [index, item] of inner.entries()) visit(member(path, index), item, 0);
    } else {
      checkFieldNames(path, inner);
      for (const [key, item] of Object.entries(inner)) visit(member(path, key), item, Buffer.byteLength(key));
    }
    parents.pop();
  }

  visit(name, root, 0);
}

/** Two of the driver's classes wrap a document of the caller's. */
function heldBy(value: unknown): Document | undefined {
  const bsonClass = bsonClassOf(value);
  if (bsonClass === 'DBRef') return fieldsOf(value);
  return bsonClass === 'Code' ? { scope: (value as Document).scope ?? null } : undefined;
}

function payloadOf(value: unknown): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (ArrayBuffer.isView(value)) return value.byteLength;
  return bsonClassOf(value) === 'Binary' ? Number((value as Document).position) : 0;
}

function checkFieldNames(path: string, document: Document): void {
  if (Object.hasOwn(document, '_bsontype')) {
    throw refusal(path, "is a plain copy of a BSON value, which the driver cannot send. Pass the driver's own class.");
  }
  if (Object.getOwnPropertySymbols(document).some((key) => Object.prototype.propertyIsEnumerable.call(document, key))) {
    throw refusal(path, 'has a symbol as a key, which the driver would leave out. Use text.');
  }
  const bad = Object.keys(document).find((key) => key.includes('\0'));
  if (bad !== undefined) throw refusal(member(path, bad), 'has a zero byte in its name. Remove it.');
}

function checkLeaf(path: string, value: unknown): void {
  if (value === undefined) {
    throw refusal(path, 'is undefined. Leave it out, or write null, which also matches a missing field.');
  }
  if (typeof value === 'function' || typeof value === 'symbol') {
    throw refusal(path, `is a ${typeof value}, which cannot be sent to the server. Pass a value.`);
  }
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) {
    throw refusal(path, 'does not fit in 64 bits. Pass a Decimal128.');
  }
  const kind = kindOf(value);
  if (kind === 'date' && Number.isNaN((value as Date).getTime())) {
    throw refusal(path, 'is an Invalid Date. Check the text or number that it was made from.');
  }
  if (kind === undefined && bsonClassOf(value) === undefined) {
    throw invalidOption(path, 'a plain object, an array or a BSON value', value);
  }
}
