import { readFileSync } from 'node:fs';
import { until } from '@tailrace/test-rig';
import { BSON, Double, Long, ObjectId } from 'mongodb';
import { expect, test } from 'vitest';
import { hear, services } from '../../../test/support/buses.ts';
import { recordingLogger } from '../../../test/support/logger.ts';

const fixture = () =>
  BSON.EJSON.parse(readFileSync(new URL('../../../test/fixtures/messages.json', import.meta.url), 'utf8'), {
    relaxed: false,
  });
const KEY = new ObjectId('65f000000000000000000001');
const PAYLOAD = { $a: Long.fromInt(1), big: 2n, bytes: Buffer.from('ab'), pattern: /a/i, double: new Double(3) };

test('the stored form of each kind is read, and is what a bus writes', async () => {
  const { db, join, stored } = await services();
  const { messages, peers } = fixture();
  const { linesOf, logger } = recordingLogger();
  const bus = await join({ name: 'new' }, { logger });
  const heard = await hear(bus, 'paid', { group: 'mailer' });
  await bus.answer('price', () => Promise.reject(Object.assign(new Error('No'), { code: 'NO_SKU' })));
  const future = new Date(Date.now() + 3_600_000);
  const [plain, expired, request, answer] = messages;
  await stored.insertMany(
    [expired, plain, { ...request, expiresAt: future, deleteAt: future }].map((each) => ({ ...each, later: 1 })),
  );
  await db.collection('tailrace_messages.peers').insertOne({ ...peers[0], deleteAt: future });

  await until(() => heard.messages.length > 0);
  expect(heard.messages).toStrictEqual([
    {
      id: plain._id,
      topic: 'paid',
      payload: PAYLOAD,
      headers: { tenant: 'acme' },
      key: KEY,
      sentAt: plain.sentAt,
      sender: 'old',
    },
  ]);
  expect(linesOf('message-expired')).toMatchObject([{ level: 'warn', message: expect.stringContaining(expired._id) }]);
  expect((await bus.peers())[1]).toMatchObject({ name: 'old', topics: ['price'], status: 'live' });

  const fieldsOf = (document) => Object.keys(document).sort();
  const answered = await until(() => stored.findOne({ kind: 'answer' }));
  expect(answered).toMatchObject({ request: request._id, to: request.instance, error: answer.error });
  expect(fieldsOf(answered)).toEqual(fieldsOf(answer));
  const _id = await bus.publish('paid', PAYLOAD, { key: KEY, headers: { tenant: 'acme' } });
  const written = await stored.findOne({ _id }, { promoteValues: false });
  expect([fieldsOf(written), written.payload]).toEqual([fieldsOf(plain), plain.payload]);
});
