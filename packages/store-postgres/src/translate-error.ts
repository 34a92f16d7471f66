import { messageOf, TailraceError } from '@tailrace/core';

/** A failed login, or a missing right. */
const REFUSED = /^(28...|42501)$/;
/** Not supported, bad data, a constraint, no such database or schema, a table of another shape, a limit. */
const PERMANENT = /^(0A|22|23|3D|3F|42|54)...$/;
// `pg` gives its own errors no code.
const NO_PASSWORD = /^SASL: .*password must be/;
const CLIENT_ENDED = /is not queryable$|^Cannot use a pool after calling end/;

export function sqlStateOf(error: unknown): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : '';
}

/** What to throw in place of an error of the client. */
export function translateError(error: unknown, table: string): unknown {
  const state = sqlStateOf(error);
  const said = messageOf(error);
  if (REFUSED.test(state) || NO_PASSWORD.test(said)) {
    const message =
      `This PostgreSQL user may not keep positions in ${table}. Check the credentials, create the table with ` +
      `postgresStoreSql() if it is missing, and grant SELECT, INSERT, UPDATE and DELETE on it. The reason: ${said.slice(0, 200)}`;
    return new TailraceError('UNAUTHORIZED', message, { cause: error });
  }
  return PERMANENT.test(state) || CLIENT_ENDED.test(said) ? Object.assign(error as object, { permanent: true }) : error;
}

export function missingTable(table: string, advice: string, cause: unknown): Error {
  return Object.assign(new Error(`The table ${table} does not exist. ${advice}`, { cause }), { permanent: true });
}
