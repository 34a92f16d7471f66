import type { Document } from '@tailrace/core';
import { isDocument } from '../values/kind.js';

/**
 * Tests whether an update touches one of some paths, or a parent or child of one. `query` is the test for the server,
 * and `test` is the same test for the client.
 */
export interface Touches {
  readonly query: Document;
  /** Also true for a description that cannot be read. */
  test(update: unknown): boolean;
}

/**
 * How array indexes in a path count. With `'named'`, a write to `tags.1` does not touch `tags.0`. With `'any'` it does.
 * A query needs that, because a write past the end of an array pads it without reporting the padding.
 */
type Indexes = 'named' | 'any';

const LONGEST_PATTERN = 4000;
// `$` would also match before a final line break on the server.
const END = String.raw`(?![\s\S])`;

const TOUCHED_PATHS = {
  $concatArrays: [
    { $map: { input: { $objectToArray: { $ifNull: ['$updateDescription.updatedFields', {}] } }, in: '$$this.k' } },
    { $ifNull: ['$updateDescription.removedFields', []] },
    { $ifNull: ['$updateDescription.truncatedArrays.field', []] },
  ],
};

export function touches(paths: readonly string[], indexes: Indexes): Touches {
  // Regular expressions are used because the server would compare plain text under the stream's collation.
  const patterns = joinPatterns(paths.map((path) => patternOf(path.split('.'), indexes)));
  const anyPattern = { $or: patterns.map((regex) => ({ $regexMatch: { input: '$$this', regex } })) };
  const local = patterns.map((pattern) => new RegExp(pattern));
  const isTouched = (path: string) => local.some((pattern) => pattern.test(path));

  return {
    query: { $expr: { $anyElementTrue: [{ $map: { input: TOUCHED_PATHS, in: anyPattern } }] } },
    test(update) {
      if (!isDocument(update) || !isDocument(update.updatedFields)) return true;
      const { updatedFields, removedFields = [], truncatedArrays = [] } = update;
      return (
        Object.keys(updatedFields).some(isTouched) ||
        (removedFields as string[]).some(isTouched) ||
        (truncatedArrays as { field: string }[]).some(({ field }) => isTouched(field))
      );
    },
  };
}

function patternOf([part, ...rest]: readonly string[], indexes: Indexes): string {
  const name = part!.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  if (rest.length === 0) return String.raw`${name}(?:\.|${END})`;
  const throughArrays = indexes === 'named' && /^\d+$/.test(rest[0]!) ? '' : String.raw`(?:\.[0-9]+)*`;
  return String.raw`${name}${throughArrays}(?:\.${patternOf(rest, indexes)}|${END})`;
}

function joinPatterns(patterns: readonly string[]): string[] {
  const joined: string[] = [];
  for (const pattern of patterns) {
    const fits = joined.length > 0 && joined.at(-1)!.length + pattern.length < LONGEST_PATTERN;
    joined.push(fits ? `${joined.pop()}|${pattern}` : pattern);
  }
  return joined.map((alternatives) => `^(?:${alternatives})`);
}
