// Decoding takes most of this process's time during a backlog. The driver's decoder builds a new string for every field
// name, and V8 must then look each one up. This decoder caches the names and reads the common types itself. It leaves
// all other types, and all errors, to the driver. A property test checks that both give the same result.

import type { Document } from '@tailrace/core';
import { documentOf, endOfElement } from '@tailrace/core/internal';
import type { Bson } from './library.js';

const NAME_SLOTS = 4096;
const LONGEST_REMEMBERED = 64;
const names: string[] = Array.from({ length: NAME_SLOTS }, () => '');
/** V8 copies a slice of a string that is shorter than this, so the slice does not keep the whole string in memory. */
const SHORT_TEXT = 13;
const SMALL_DOCUMENT = 4096;
const DOLLAR = 0x24;
const TWO_TO_32 = 2 ** 32;

/** Gives what `BSON.deserialize(bytes)` gives, for a document that the server has sent. */
export function decode(bytes: Buffer, bson: Bson): Document {
  return new Decoder(bytes, bson).document(0);
}

class Decoder {
  readonly #bytes: Buffer;
  readonly #bson: Bson;
  /** The same bytes as text. Slicing it is cheaper than a call into the runtime for each short string. */
  readonly #latin1: string | undefined;
  /** The offset just past the value that was read last. */
  #at = 0;

  constructor(bytes: Buffer, bson: Bson) {
    this.#bytes = bytes;
    this.#bson = bson;
    this.#latin1 = bytes.length <= SMALL_DOCUMENT ? bytes.toString('latin1') : undefined;
  }

  document(start: number): Document {
    const bytes = this.#bytes;
    const end = start + int32(bytes, start);
    const document: Document = {};
    for (let at = start + 4; at < end - 1; at = this.#at) {
      let hash = 0;
      let nameEnd = at + 1;
      for (let byte; (byte = bytes[nameEnd]!) > 0; nameEnd++) hash = (hash * 31 + byte) | 0;
      const name = this.#name(at + 1, nameEnd, hash);
      if (name === undefined) {
        this.#at = end;
        // The driver's binary values are views of its input. It gets a copy, so that a handler cannot alter the bytes
        // that the codec reads later.
        return this.#bson.deserialize(Buffer.from(bytes.subarray(start, end)));
      }
      document[name] = this.#value(at, nameEnd + 1);
    }
    this.#at = end;
    return document;
  }

  #array(start: number): unknown[] {
    const bytes = this.#bytes;
    const end = start + int32(bytes, start);
    const array: unknown[] = [];
    for (let at = start + 4; at < end - 1; at = this.#at) {
      let nameEnd = at + 1;
      while (bytes[nameEnd]! > 0) nameEnd++;
      array.push(this.#value(at, nameEnd + 1));
    }
    this.#at = end;
    return array;
  }

  /**
   * Returns `undefined` for a name that the driver treats specially: `__proto__`, or one that may be part of a DBRef.
   */
  #name(start: number, end: number, hash: number): string | undefined {
    const bytes = this.#bytes;
    const slot = hash & (NAME_SLOTS - 1);
    const known = names[slot]!;
    let same = known.length === end - start;
    for (let index = 0; same && index < known.length; index++) same = known.charCodeAt(index) === bytes[start + index];
    if (same) return known;

    const name = bytes.toString('utf8', start, end);
    if (bytes[start] === DOLLAR || name === '__proto__') return undefined;
    // The comparison above matches character codes against bytes, which is right only for ASCII.
    if (name.length <= LONGEST_REMEMBERED && isAscii(bytes, start, end)) names[slot] = name;
    return name;
  }

  #value(element: number, at: number): unknown {
    const bytes = this.#bytes;
    switch (bytes[element]) {
      case 0x01:
        this.#at = at + 8;
        return bytes.readDoubleLE(at);
      case 0x02:
        return this.#string(element, at + 4, at + 3 + int32(bytes, at));
      case 0x03:
        return this.document(at);
      case 0x04:
        return this.#array(at);
      case 0x07: {
        const id = new Uint8Array(12);
        for (let index = 0; index < 12; index++) id[index] = bytes[at + index]!;
        this.#at = at + 12;
        return new this.#bson.ObjectId(id);
      }
      case 0x08:
        this.#at = at + 1;
        return bytes[at] === 1;
      case 0x09:
        this.#at = at + 8;
        return new Date(int64(bytes, at));
      case 0x0a:
        this.#at = at;
        return null;
      case 0x10:
        this.#at = at + 4;
        return int32(bytes, at);
      case 0x11:
        this.#at = at + 8;
        return new this.#bson.Timestamp({ i: int32(bytes, at) >>> 0, t: int32(bytes, at + 4) >>> 0 });
      case 0x12: {
        const integer = int64(bytes, at);
        this.#at = at + 8;
        return Number.isSafeInteger(integer) ? integer : this.#byDriver(element);
      }
      default:
        return this.#byDriver(element);
    }
  }

  #string(element: number, start: number, end: number): unknown {
    this.#at = end + 1;
    if (this.#latin1 && end - start < SHORT_TEXT && isAscii(this.#bytes, start, end))
      return this.#latin1.slice(start, end);
    const text = this.#bytes.toString('utf8', start, end);
    // Node decodes invalid UTF-8 to this character. Valid text may hold it too, so the driver decides.
    return text.includes('\ufffd') ? this.#byDriver(element) : text;
  }

  #byDriver(element: number): unknown {
    this.#at = endOfElement(this.#bytes, element);
    return Object.values(this.#bson.deserialize(documentOf([{ bytes: this.#bytes.subarray(element, this.#at) }])))[0];
  }
}

function int32(bytes: Buffer, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}

/** The result is rounded if it is larger than 2^53. */
function int64(bytes: Buffer, at: number): number {
  return int32(bytes, at + 4) * TWO_TO_32 + (int32(bytes, at) >>> 0);
}

function isAscii(bytes: Buffer, start: number, end: number): boolean {
  let all = 0;
  for (let at = start; at < end; at++) all |= bytes[at]!;
  return all < 0x80;
}
