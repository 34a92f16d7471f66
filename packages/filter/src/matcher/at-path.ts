import type { Document } from '@tailrace/core';
import { isDocument, kindOf } from '../values/kind.js';
import { either, perhaps, some, type Test, type Verdict } from './verdict.js';

/** What a test is given for a field that is not there. A decoded `undefined` is a value that is. */
export const MISSING = Symbol('missing');

/** `'elements'`: an array at the end of the path passes if it does, or one of its elements does. */
export type Reach = 'whole' | 'elements';

const DIGITS = /^\d+$/;

/** Whether some value at a dotted path passes, following arrays as the server does. */
export function atPath(path: string, test: Test, reach: Reach): Test {
  const parts = path.split('.');

  function atEnd(value: unknown): Verdict {
    return reach === 'elements' && Array.isArray(value) ? either(some(value, test), test(value)) : test(value);
  }

  function inDocument(document: Document, depth: number): Verdict {
    const name = parts[depth]!;
    if (!Object.hasOwn(document, name)) return test(MISSING);
    return depth === parts.length - 1 ? atEnd(document[name]) : inValue(document[name], depth + 1);
  }

  function inValue(value: unknown, depth: number): Verdict {
    if (isDocument(value)) return inDocument(value, depth);
    if (!Array.isArray(value)) return kindOf(value) === undefined ? undefined : test(MISSING);

    // Only subdocuments are searched: the field is not missing from a plain element, nor found in a nested array.
    const byName = some(value, (item) => {
      if (isDocument(item)) return inDocument(item, depth);
      return kindOf(item) === undefined ? undefined : false;
    });
    return DIGITS.test(parts[depth]!) ? either(perhaps(byName), atIndex(value, depth)) : byName;
  }

  // Past an index, the server's engines differ on nested arrays and on what counts as missing.
  function atIndex(array: readonly unknown[], depth: number): Verdict {
    const index = Number(parts[depth]);
    if (String(index) !== parts[depth]) return undefined;
    if (index >= array.length) return perhaps(test(MISSING));
    const item = array[index];
    if (depth === parts.length - 1) return either(test(item), perhaps(atEnd(item)));
    if (isDocument(item)) return inDocument(item, depth + 1);
    return Array.isArray(item) ? undefined : perhaps(inValue(item, depth + 1));
  }

  return (document) => inDocument(document as Document, 0);
}
