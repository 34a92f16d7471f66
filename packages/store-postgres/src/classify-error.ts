import { fieldOf } from '@tailrace/core/internal';
import { CLIENT_PHRASES } from './driver-internals/pg.js';

/**
 * - `conflict`: the transaction lost to another, and may succeed when it is repeated.
 * - `unavailable`: the server, a pooler or the network has failed, whatever the statement was.
 * - `idle`: the transaction was ended because its client sent nothing for too long.
 * - `aborted`: an earlier statement of the transaction has failed.
 * - `refused`: a login failed, or a right is missing.
 * - `missing-table`, `duplicate` and `invalid`: the same call would fail again.
 */
export type PostgresErrorKind =
  | 'conflict'
  | 'unavailable'
  | 'idle'
  | 'aborted'
  | 'refused'
  | 'missing-table'
  | 'duplicate'
  | 'invalid'
  | 'unknown';

/** From the manual's appendix "PostgreSQL Error Codes". A whole code overrides its class, the first two characters. */
const SQL_STATES = new Map<string, PostgresErrorKind>([
  ['08', 'unavailable'], // connection exception
  ['08P01', 'unknown'], // protocol_violation, as for a statement with too few parameters
  ['0A', 'invalid'], // feature not supported
  ['22', 'invalid'], // data exception
  ['23', 'invalid'], // integrity constraint violation
  ['23505', 'duplicate'], // unique_violation
  ['25006', 'unavailable'], // read_only_sql_transaction, as on a former primary
  ['25P02', 'aborted'], // in_failed_sql_transaction
  ['25P03', 'idle'], // idle_in_transaction_session_timeout
  ['25P04', 'unavailable'], // transaction_timeout
  ['28', 'refused'], // invalid authorization specification
  ['3D', 'invalid'], // invalid catalog name
  ['3F', 'invalid'], // invalid schema name
  ['40', 'conflict'], // transaction rollback
  ['40001', 'conflict'], // serialization_failure
  ['40002', 'invalid'], // transaction_integrity_constraint_violation
  ['40P01', 'conflict'], // deadlock_detected
  ['42', 'invalid'], // syntax error or access rule violation
  ['42501', 'refused'], // insufficient_privilege
  ['42710', 'duplicate'], // duplicate_object
  ['42P01', 'missing-table'], // undefined_table
  ['42P07', 'duplicate'], // duplicate_table
  ['53', 'unavailable'], // insufficient resources
  ['54', 'invalid'], // program limit exceeded
  ['55006', 'conflict'], // object_in_use
  ['55P03', 'conflict'], // lock_not_available
  ['57', 'unavailable'], // operator intervention: a cancelled statement, a shutdown
  ['58', 'unavailable'], // system error
  ['72', 'conflict'], // snapshot failure
  ['F0', 'unavailable'], // configuration file error
  // XX000 is left out, since extensions raise it for bad input.
  ['XX001', 'unavailable'], // data_corrupted
  ['XX002', 'unavailable'], // index_corrupted
]);

/** PgBouncer gives all of its own errors this code, so only the text tells them apart. */
const POOLER_STATE = '08P01';
/**
 * Any other message, such as "server conn crashed?" or "query_wait_timeout", means that PgBouncer has no server to
 * offer.
 */
const POOLER_PHRASES: readonly (readonly [phrase: string, kind: PostgresErrorKind])[] = [
  ['authentication failed', 'refused'],
  ['login rejected', 'refused'],
  ['no such user', 'refused'],
  ['no username supplied', 'refused'],
  ['username too long', 'refused'],
  ['password too long', 'refused'],
  ['empty password returned by client', 'refused'],
  ['wrong password type', 'refused'],
  ['SSL required', 'refused'],
  ['no such database', 'invalid'],
  ['unsupported startup parameter', 'invalid'],
  ['not allowed in statement pooling mode', 'invalid'],
  ['idle transaction timeout', 'idle'],
];

const SQL_STATE = /^[0-9A-Z]{5}$/;
const LONGEST_TEXT = 500;

/** What an error of `pg`, PostgreSQL or PgBouncer means. It takes any thrown value, and ignores its `cause`. */
export function classifyPostgresError(error: unknown): PostgresErrorKind {
  const [code, message] = [fieldOf(error, 'code'), fieldOf(error, 'message')];
  const text = typeof message === 'string' ? message.slice(0, LONGEST_TEXT) : '';
  if (typeof code !== 'string' || !SQL_STATE.test(code)) {
    return CLIENT_PHRASES.find(([phrase]) => text.startsWith(phrase))?.[1] ?? 'unknown';
  }
  // PostgreSQL names the routine that raised an error, and a pooler does not.
  if (code === POOLER_STATE && fieldOf(error, 'routine') === undefined) {
    return POOLER_PHRASES.find(([phrase]) => text.includes(phrase))?.[1] ?? 'unavailable';
  }
  // A handler may throw another service's error, whose code can also have five digits. So a code's class counts only if
  // the error has PostgreSQL's `severity` field.
  const isFromServer = fieldOf(error, 'severity') !== undefined;
  return SQL_STATES.get(code) ?? (isFromServer ? SQL_STATES.get(code.slice(0, 2)) : undefined) ?? 'unknown';
}
