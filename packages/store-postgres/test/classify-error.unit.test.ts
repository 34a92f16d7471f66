import { classifyPostgresError, postgresStore } from '@tailrace/store-postgres';
import { expect, test } from 'vitest';

const fromServer = (code) =>
  Object.assign(new Error('text'), { code, severity: 'ERROR', routine: 'exec_bind_message' });
const fromPooler = (message) => Object.assign(new Error(message), { code: '08P01' });
const failingWith = (error) => postgresStore({ totalCount: 0, connect() {}, query: () => Promise.reject(error) });

test.for([
  ['unavailable', '08000 08003 08006 08007 25006 25P04 53100 53200 53300 53400 57014 57P01 57P04 57P05 58030 XX001'],
  ['conflict', '40000 40001 40003 40P01 55006 55P03 72000'],
  ['refused', '28000 28P01 42501'],
  ['duplicate', '23505 42710 42P07'],
  ['invalid', '0A000 22012 22P05 23503 3D000 3F000 40002 42601 42703 54000'],
  ['unknown', '08P01 26000 55000 P0001 XX000 EPIPE 53 531000'],
])('the kind %s has the codes %s', ([kind, codes]) => {
  for (const code of codes.split(' ')) expect([code, classifyPostgresError(fromServer(code))]).toEqual([code, kind]);
});

test.for([
  ['server conn crashed?', 'unavailable'],
  ['query_wait_timeout', 'unavailable'],
  ['no more connections allowed (max_client_conn)', 'unavailable'],
  ['database "shop" is disabled', 'unavailable'],
  ['server login has been failing, try again later (server_login_retry)', 'unavailable'],
  ['server login has been failing, cached error: connect failed (server_login_retry)', 'unavailable'],
  ['SASL authentication failed', 'refused'],
  ['certificate authentication failed', 'refused'],
  ['no such user', 'refused'],
  ['no such database: shop', 'invalid'],
  ['idle transaction timeout', 'idle'],
])('PgBouncer\'s "%s" is %s', ([message, kind]) => {
  expect(classifyPostgresError(fromPooler(message))).toBe(kind);
});

test("another service's code of five digits is not taken for trouble of PostgreSQL's", () => {
  const isTransient = (code) => failingWith().isTransient(Object.assign(new Error('no'), { code }));
  expect(['40004', '40401', '53001', '08123', '40001'].map(isTransient)).toEqual([false, false, false, false, true]);
});

test('any thrown value is classified, and the store passes it on', async () => {
  const { proxy: revoked, revoke } = Proxy.revocable({}, {});
  revoke();
  const unreadable = new Proxy({}, { get: () => expect.unreachable() });
  const endless = () => ({
    get cause() {
      return endless();
    },
  });
  const huge = new Error('SASL'.repeat(10_000_000));
  for (const thrown of [
    undefined,
    null,
    7,
    'text',
    Symbol('s'),
    { code: 53_100 },
    revoked,
    unreadable,
    endless(),
    huge,
  ]) {
    const store = failingWith(thrown);
    expect([classifyPostgresError(thrown), store.isTransient(thrown)]).toEqual(['unknown', false]);
    expect(await store.get('a').catch((error) => error === thrown)).toBe(true);
  }
});

test('an error that cannot be marked as permanent is wrapped', async () => {
  const cause = Object.freeze(fromServer('3D000'));
  await expect(failingWith(cause).get('a')).rejects.toMatchObject({ permanent: true, cause });
});
