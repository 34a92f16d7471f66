import type { Document } from '@tailrace/core';
import { compareNumbers } from './compare-numbers.js';
import { bsonClassOf, kindOf, KINDS, type Kind } from './kind.js';

/** Negative, zero or positive. `undefined` means that only the server can decide. */
export type Order = number | undefined;

const INTEGER = /^(?:0|[1-9]\d*)$/;
export const OLD_BINARY = 2;

/**
 * Orders a decoded value against a query's operand as the server does. `collated` is true for a collation other than
 * simple.
 */
function compare(value: unknown, operand: unknown, collated: boolean): Order {
  const byKind = compareKinds(value, operand);
  return byKind === 0 ? compareAs(kindOf(value)!, value, operand, collated) : byKind;
}

/**
 * Orders two decoded values. `compare` allows for losses in decoding only in its first argument, so both orders are
 * tried.
 */
export function compareDecoded(a: unknown, b: unknown, collated: boolean): Order {
  const order = compare(a, b, collated);
  const kind = kindOf(b);
  const mayBeLossy = kind === 'object' || kind === 'array' || kind === 'date';
  return mayBeLossy && compare(b, a, collated) === undefined ? undefined : order;
}

/** Compares two values that are both of this kind. */
export function compareAs(kind: Kind, value: unknown, operand: unknown, collated: boolean): Order {
  const a = value as Document;
  const b = operand as Document;
  switch (kind) {
    case 'number':
      return compareNumbers(value, operand);
    case 'string':
      if (value === operand) return 0;
      return collated ? undefined : compareText(value as string, operand as string);
    case 'object':
      return compareDocuments(a, b, collated);
    case 'array':
      return compareArrays(value as unknown[], operand as unknown[], collated);
    case 'binData':
      return compareBinaries(a, b);
    case 'objectId':
      return compareText(a.toHexString(), b.toHexString());
    case 'bool':
      return Number(value) - Number(operand);
    case 'date':
      // A date outside JavaScript's range is decoded as an Invalid Date, whether it was too early or too late.
      return Number.isNaN(a.getTime()) ? undefined : a.getTime() - b.getTime();
    case 'timestamp':
      return (a.high >>> 0) - (b.high >>> 0) || (a.low >>> 0) - (b.low >>> 0);
    case 'regex':
      // Decoding drops some flags and rewrites the pattern.
      return undefined;
    case 'minKey':
    case 'null':
    case 'maxKey':
      return 0;
  }
}

function compareKinds(value: unknown, operand: unknown): Order {
  const a = kindOf(value);
  const b = kindOf(operand);
  return a === undefined || b === undefined ? undefined : KINDS.indexOf(a) - KINDS.indexOf(b);
}

/** By code point, which is the order of UTF-8 bytes. JavaScript's `<` puts an emoji below U+FF00. */
function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) return a.codePointAt(index)! - b.codePointAt(index)!;
  }
  return a.length - b.length;
}

function compareDocuments(a: Document, b: Document, collated: boolean): Order {
  const left = Object.keys(a);
  const right = Object.keys(b);
  // JavaScript moves integer-like keys to the front, so the stored order is lost.
  if (left.length > 1 && INTEGER.test(left[0]!)) return undefined;
  for (let index = 0; index < left.length && index < right.length; index++) {
    const x = left[index]!;
    const y = right[index]!;
    // The server looks at a field's type before its name.
    const order = x === y ? compare(a[x], b[y], collated) : compareKinds(a[x], b[y]);
    if (order !== 0) return order;
    if (x !== y) return compareText(x, y);
  }
  return left.length - right.length;
}

function compareArrays(a: readonly unknown[], b: readonly unknown[], collated: boolean): Order {
  for (let index = 0; index < a.length && index < b.length; index++) {
    const order = compare(a[index], b[index], collated);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

function compareBinaries(a: Document, b: Document): Order {
  const [left, leftType] = bytesOf(a);
  const [right, rightType] = bytesOf(b);
  // The old binary subtype is stored with an extra length prefix, which decoding strips.
  if (leftType === OLD_BINARY || rightType === OLD_BINARY) return undefined;
  return left.length - right.length || leftType - rightType || Buffer.compare(left, right);
}

export function bytesOf(binary: Document): [bytes: Uint8Array, subtype: number] {
  if (bsonClassOf(binary) === undefined) return [binary as Uint8Array, 0];
  return [binary.buffer.subarray(0, binary.position), binary.sub_type];
}
