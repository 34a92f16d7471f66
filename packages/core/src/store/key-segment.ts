import { createHash } from 'node:crypto';
import { escapeCodeUnits } from '../errors/describe.js';

const LONGEST = 160;
const HASH_LENGTH = 64;

/**
 * Encodes any text as one segment of a store key: ASCII, with no "/", and at most 160 characters. Different texts give
 * different segments. It escapes UTF-16 code units itself, because `encodeURIComponent` throws on a lone surrogate.
 */
export function keySegment(text: string): string {
  const escaped = escapeCodeUnits(text, /[^\w.-]/g, '%');
  if (escaped.length <= LONGEST) return escaped;
  return `${escaped.slice(0, LONGEST - HASH_LENGTH - 1)}~${createHash('sha256').update(escaped).digest('hex')}`;
}

/** Reverses `keySegment`. A text that was too long comes back as its beginning and a hash. */
export function textOfSegment(segment: string): string {
  return segment.replace(/%([0-9a-f]{4})/g, (_, unit: string) => String.fromCharCode(parseInt(unit, 16)));
}
