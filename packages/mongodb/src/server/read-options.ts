import { PLAIN_FROM_PRIMARY } from '@tailrace/core/internal';

/** Passed to every read. */
export const READ = PLAIN_FROM_PRIMARY;

export const MAJORITY_READ = { ...READ, readConcern: { level: 'majority' } } as const;

/** The client's `timeoutMS` would become a `maxTimeMS`, which the server refuses on `getMore`. */
export const NO_TIMEOUT = { timeoutMS: 0 };
