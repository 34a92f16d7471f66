import type { Collation } from '@tailrace/core';
import { checkChoice, checkKeys, invalidOption } from '@tailrace/core/internal';

const FLAG = [true, false];
const CHOICES = new Map<string, readonly unknown[]>([
  ['strength', [1, 2, 3, 4, 5]],
  ['caseLevel', FLAG],
  ['caseFirst', ['upper', 'lower', 'off']],
  ['numericOrdering', FLAG],
  ['alternate', ['non-ignorable', 'shifted']],
  ['maxVariable', ['punct', 'space']],
  ['backwards', FLAG],
  ['normalization', FLAG],
]);

export function checkCollation(name: string, collation: Collation): void {
  // The server adds `version` to the collation that it reports for a collection.
  checkKeys(name, collation, ['locale', ...CHOICES.keys(), 'version']);
  if (typeof collation.locale !== 'string' || collation.locale === '') {
    throw invalidOption(`${name}.locale`, 'a locale such as "en", or "simple"', collation.locale);
  }
  for (const [key, value] of Object.entries(collation)) {
    const choices = CHOICES.get(key);
    if (choices) checkChoice(`${name}.${key}`, value, choices);
  }
}
