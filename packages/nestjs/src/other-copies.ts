// Nest injects by the identity of a class. A process that has loaded both builds of this package has each class twice, and a
// provider may ask for either.

import type { ExistingProvider } from '@nestjs/common';
import { processWide } from '@tailrace/core/internal';
import { TailraceHealthIndicator } from './health-indicator.js';
import { Tailrace } from './tailrace.js';

const OWN = { Tailrace, TailraceHealthIndicator };

const copies = processWide('nestjs.tokens', () => new Set<typeof OWN>()).add(OWN);

/** Makes the tokens of the other copies that are loaded aliases of this copy's. */
export function aliasesOfOtherCopies(): ExistingProvider[] {
  return [...copies]
    .filter((copy) => copy !== OWN)
    .flatMap((copy) => [
      { provide: copy.Tailrace, useExisting: Tailrace },
      { provide: copy.TailraceHealthIndicator, useExisting: TailraceHealthIndicator },
    ]);
}
