import { TailraceError } from '@tailrace/core';
import { messageOf } from '@tailrace/core/internal';
import { classifyPostgresError } from './classify-error.js';

/** What to throw in place of an error that one of the store's own calls got from the client. */
export function translateError(error: unknown, table: string): unknown {
  const kind = classifyPostgresError(error);
  if (kind === 'refused') {
    const message =
      `This PostgreSQL user may not keep positions in ${table}. Check the credentials, create the table with ` +
      'postgresStoreSql() if it is missing, and grant SELECT, INSERT, UPDATE and DELETE on it. ' +
      `The reason: ${messageOf(error).slice(0, 200)}`;
    return new TailraceError('UNAUTHORIZED', message, { cause: error });
  }
  if (kind !== 'invalid' && kind !== 'duplicate') return error;
  try {
    return Object.assign(error as object, { permanent: true });
  } catch {
    return permanentError(messageOf(error), error);
  }
}

export function missingTable(table: string, advice: string, cause: unknown): Error {
  return permanentError(`The table ${table} does not exist. ${advice}`, cause);
}

function permanentError(message: string, cause: unknown): Error {
  return Object.assign(new Error(message, { cause }), { permanent: true });
}
