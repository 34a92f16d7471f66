const NO_SUCH_TABLE = '42P01';

export const NO_TABLE = "The store's table does not exist";

/** PostgreSQL's error lies under those of the store and of the library. */
export function isMissingTable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (error as { code?: unknown }).code === NO_SUCH_TABLE || isMissingTable(error.cause);
}
