/** Passed to every read, so that the result does not depend on the options of the user's client. */
export const READ = {
  readPreference: 'primary',
  raw: false,
  promoteValues: true,
  promoteLongs: true,
  useBigInt64: false,
} as const;

export const MAJORITY_READ = { ...READ, readConcern: { level: 'majority' } } as const;

/** The client's `timeoutMS` would become a `maxTimeMS`, which the server refuses on `getMore`. */
export const NO_TIMEOUT = { timeoutMS: 0 };
