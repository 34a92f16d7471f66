/** For every read, so that nothing depends on how a borrowed client was set up. */
export const READ = {
  readPreference: 'primary',
  raw: false,
  promoteValues: true,
  promoteLongs: true,
  useBigInt64: false,
} as const;

export const MAJORITY_READ = { ...READ, readConcern: { level: 'majority' } } as const;

/** A borrowed client's `timeoutMS` would become a `maxTimeMS`, which the server refuses on `getMore`. */
export const NO_TIMEOUT = { timeoutMS: 0 };
