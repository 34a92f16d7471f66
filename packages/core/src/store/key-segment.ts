import { createHash } from 'node:crypto';

const LONGEST = 160;
const HASH_LENGTH = 64;

/**
 * Any text as one segment of a store key: ASCII, with no "/", and at most 160 characters. Different texts give
 * different segments. It escapes UTF-16 units, because `encodeURIComponent` throws on half a surrogate pair.
 */
export function keySegment(text: string): string {
  const escaped = text.replace(/[^\w.-]/g, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  if (escaped.length <= LONGEST) return escaped;
  return `${escaped.slice(0, LONGEST - HASH_LENGTH - 1)}~${createHash('sha256').update(escaped).digest('hex')}`;
}
