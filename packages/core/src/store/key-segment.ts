import { createHash } from 'node:crypto';

const LONGEST = 160;
const HASH_LENGTH = 64;

/**
 * Encodes any text as one segment of a store key: ASCII, with no "/", and at most 160 characters. Different texts give
 * different segments. It escapes UTF-16 code units itself, because `encodeURIComponent` throws on a lone surrogate.
 */
export function keySegment(text: string): string {
  const escaped = text.replace(/[^\w.-]/g, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  if (escaped.length <= LONGEST) return escaped;
  return `${escaped.slice(0, LONGEST - HASH_LENGTH - 1)}~${createHash('sha256').update(escaped).digest('hex')}`;
}
