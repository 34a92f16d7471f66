import type { Document } from '@tailrace/core';
import { isDocument, kindOf } from '../values/kind.js';
import { either, unsureIfTrue, some, type Test, type Verdict } from './verdict.js';

/**
 * What a test is given for a field that does not exist. That differs from a field whose decoded value is `undefined`.
 */
export const MISSING = Symbol('missing');

/** How an array at the end of a path is tested: only as a `'whole'`, or also by each of its `'elements'`. */
export type ArrayMode = 'whole' | 'elements';

const DIGITS = /^\d+$/;

/** Makes a test of whether some value at a dotted path passes `test`. It follows arrays as the server does. */
export function atPath(path: string, test: Test, arrayMode: ArrayMode): Test {
  const parts = path.split('.');

  function atEnd(value: unknown): Verdict {
    return arrayMode === 'elements' && Array.isArray(value) ? either(some(value, test), test(value)) : test(value);
  }

  function inDocument(document: Document, depth: number): Verdict {
    const name = parts[depth]!;
    if (!Object.hasOwn(document, name)) return test(MISSING);
    return depth === parts.length - 1 ? atEnd(document[name]) : inValue(document[name], depth + 1);
  }

  function inValue(value: unknown, depth: number): Verdict {
    if (isDocument(value)) return inDocument(value, depth);
    if (!Array.isArray(value)) return kindOf(value) === undefined ? undefined : test(MISSING);

    // Only the subdocuments of an array are searched. A scalar does not count as lacking the field, and nested arrays
    // are skipped.
    const byName = some(value, (item) => {
      if (isDocument(item)) return inDocument(item, depth);
      return kindOf(item) === undefined ? undefined : false;
    });
    return DIGITS.test(parts[depth]!) ? either(unsureIfTrue(byName), atIndex(value, depth)) : byName;
  }

  // After a numeric index, the server's query engines differ on nested arrays and on what counts as missing.
  function atIndex(array: readonly unknown[], depth: number): Verdict {
    const index = Number(parts[depth]);
    if (String(index) !== parts[depth]) return undefined;
    if (index >= array.length) return unsureIfTrue(test(MISSING));
    const item = array[index];
    if (depth === parts.length - 1) return either(test(item), unsureIfTrue(atEnd(item)));
    if (isDocument(item)) return inDocument(item, depth + 1);
    return Array.isArray(item) ? undefined : unsureIfTrue(inValue(item, depth + 1));
  }

  return (document) => inDocument(document as Document, 0);
}
