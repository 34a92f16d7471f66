import { closeSync, openSync, readSync } from 'node:fs';
import { messageOf, quote } from '@tailrace/core/internal';
import { checkSize, LARGEST_BYTES } from './limits.js';
import { usageError } from '../usage.js';

/** Reads UTF-8 or UTF-16, with or without a byte-order mark. */
export function readTextFile(flag: string, path: string): string {
  const subject = `${flag}'s file ${quote(path)}`;
  const bytes = readStart(subject, path);
  checkSize(subject, bytes.length);
  const text = decode(bytes);
  // Zero characters mean that the file is UTF-32, or is not text.
  if (text !== undefined && !text.includes('\0')) return text;
  throw usageError(`${subject} is neither UTF-8 nor UTF-16. Save it as UTF-8.`);
}

/** The size of a pipe cannot be known in advance, so this reads up to one byte past the limit. */
function readStart(subject: string, path: string): Buffer {
  const buffer = Buffer.alloc(LARGEST_BYTES + 1);
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    for (let filled = 0; ;) {
      const read = readSync(file, buffer, filled, buffer.length - filled, null);
      filled += read;
      if (read === 0 || filled === buffer.length) return buffer.subarray(0, filled);
    }
  } catch (error) {
    throw usageError(`${subject} cannot be read: ${messageOf(error)}. Check the path after the @.`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function decode(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/**
 * A query begins with an ASCII character, so without a byte-order mark the place of its zero byte gives the byte order.
 */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return (first === 0xff && second === 0xfe) || second === 0 ? 'utf-16le' : 'utf-8';
}
