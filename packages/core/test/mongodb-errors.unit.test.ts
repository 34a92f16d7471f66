import { classifyMongoError } from '@tailrace/core';
import { mongoCodeOf } from '@tailrace/core/internal';
import { expect, test } from 'vitest';

const serverError = (code, message = '', errorLabels = []) => ({
  name: 'MongoServerError',
  code,
  message,
  errorLabels,
});
const refuse = () => {
  throw new Error('not readable');
};

test.for([
  ['you are over your space quota, using 512 MB of 512 MB', 'transient'],
  ['cannot create a new collection -- already using 500 collections of 500', 'transient'],
  ['bad auth : Authentication failed.', 'unauthorized'],
  ['user is not allowed to do action [find] on [shop.quota]', 'unauthorized'],
  ['(Unauthorized) not authorized on local to execute command', 'unauthorized'],
  ['getParameter is not allowed in this atlas tier', 'unsupported'],
  ['something new', 'unknown'],
])('Atlas’s "%s" is %s', ([message, kind]) => {
  expect(classifyMongoError(serverError(8000, message))).toBe(kind);
});

test('an unknown error of Atlas during a login is a refusal', () => {
  expect(classifyMongoError(serverError(8000, 'something new', ['HandshakeError']))).toBe('unauthorized');
});

test('a label makes any code transient, except that of lost history', () => {
  expect(classifyMongoError(serverError(99_999))).toBe('unknown');
  expect(classifyMongoError(serverError(99_999, '', ['SystemOverloadedError']))).toBe('transient');
  expect(classifyMongoError(serverError(2, '', ['RetryableError']))).toBe('transient');
  expect(classifyMongoError(serverError(286, '', ['ResumableChangeStreamError']))).toBe('history-lost');
});

test('the code of another library means nothing', () => {
  expect(classifyMongoError(Object.assign(new Error('7 PERMISSION_DENIED'), { code: 7 }))).toBe('unknown');
});

test('any thrown value is classified', () => {
  const { proxy: revoked, revoke } = Proxy.revocable({}, {});
  revoke();
  const unreadable = ['name', 'code', 'errorLabels', 'message'].map((key) =>
    Object.defineProperty(serverError(8000), key, { get: refuse }),
  );
  const odd = [undefined, null, 'text', 7n, Symbol('s'), revoked, { code: { _bsontype: 'Int32', valueOf: refuse } }];
  for (const value of [...odd, ...unreadable]) expect(classifyMongoError(value)).toBe('unknown');
  for (const value of odd) expect(mongoCodeOf(value)).toBeNaN();
});
