import { createRequire } from 'node:module';
import { testChange } from '@tailrace/testing';
import fc from 'fast-check';
import { BSON } from 'mongodb';
import { expect, test } from 'vitest';
import { everyClass, HEX } from '../../../test/support/bson-values.ts';
import { currentBson, toExtendedJson, toMessage } from '../src/index.js';
import { documentWith, farDate, rawField, storedChange } from './support/stored-changes.js';

const oldest = createRequire(import.meta.url)('mongodb-oldest').BSON;

const HARD = documentWith(
  new Map(Object.entries({ ...everyClass(BSON), smallLong: 5n, zero: -0, nan: NaN, _bsontype: 'text' }))
    .set(
      'keys',
      new Map([
        ['b', 1],
        ['2', 2],
        ['1', 3],
      ]),
    )
    .set('dotted', { $id: 1, $ref: 'a.b' })
    .set('__proto__', { x: 1 }),
  farDate('far', 2n ** 62n),
  rawField('nothing', 0x06),
  rawField('pointer', 0x0c, Buffer.from('\x02\0\0\0c\0'), Buffer.from(HEX, 'hex')),
);

const documentOf = (change) => toExtendedJson(currentBson(change).document);

test.for([
  ['newest', BSON],
  ['oldest', oldest],
])("what nobody has altered keeps the server's bytes, with the %s driver", ([, bson]) => {
  const change = storedChange('insert', { fullDocument: HARD }, bson);
  expect(currentBson(change).document).toEqual(HARD);
  change.document = { ...change.document, added: true };
  expect(documentOf(change)).toBe(`${toExtendedJson(HARD).slice(0, -1)},"added":true}`);
});

test.for([
  ['newest', BSON],
  ['oldest', oldest],
])('a change without bytes is written as the driver would, with values of the %s driver', ([, bson]) => {
  const plain = { _id: 1, text: 'é', half: 0.5, big: 2 ** 40, date: new Date(5), list: [1, undefined], re: /a/i };
  const change = { ...testChange({ id: 1 }), document: { ...plain, ...everyClass(bson), none: undefined, f() {} } };
  expect(currentBson(change).document).toEqual(BSON.serialize({ ...plain, ...everyClass(BSON) }));
});

test.for([
  ['deleted', (document) => delete document.card.number, '{"card":{"limit":5.0},"pins":["1234","5678"],"n":1.0}'],
  [
    'masked',
    (document) => (document.pins[0] = '*'),
    '{"card":{"number":"4111","limit":5.0},"pins":["*","5678"],"n":1.0}',
  ],
  ['cut', (document) => document.pins.pop(), '{"card":{"number":"4111","limit":5.0},"pins":["1234"],"n":1.0}'],
  ['unset', (document) => (document.card = document.pins = undefined), '{"n":1.0}'],
  [
    'retyped',
    (document) => Object.assign(document, { card: [], pins: {}, n: new BSON.Int32(1) }),
    '{"card":[],"pins":{},"n":1}',
  ],
])('a value that is %s in place is not sent, and the others stay exact', ([, alter, expected]) => {
  const card = { number: '4111', limit: new BSON.Double(5) };
  const change = storedChange('insert', { fullDocument: { card, pins: ['1234', '5678'], n: new BSON.Double(1) } });
  alter(change.document);
  expect(documentOf(change)).toBe(expected);
});

test('an object of a class that is altered from within is not sent as it was', () => {
  const { binary, scoped, reference } = everyClass(BSON);
  const stored = documentWith({ binary, scoped, reference, date: new Date(5) }, farDate('far', 2n ** 62n));
  const change = storedChange('insert', { fullDocument: stored });
  change.document.binary.buffer.fill(0);
  delete change.document.scoped.scope.x;
  delete change.document.reference.fields.note;
  change.document.date.setTime(0);
  change.document.far.setTime(0);
  expect(JSON.parse(documentOf(change))).toEqual({
    binary: { $binary: { base64: 'AAAA', subType: '80' } },
    scoped: { $code: 'f()', $scope: {} },
    reference: { $ref: 'users', $id: { $oid: HEX }, $db: 'auth' },
    date: { $date: '1970-01-01T00:00:00.000Z' },
    far: { $date: '1970-01-01T00:00:00.000Z' },
  });
});

test.for(['tailrace', 'debezium'])('every part of a change can be redacted, in the format %s', (format) => {
  const image = { _id: 'SECRET', card: 'SECRET' };
  const change = storedChange('update', {
    documentKey: { _id: 'SECRET' },
    fullDocument: image,
    fullDocumentBeforeChange: image,
    updateDescription: { updatedFields: { card: 'SECRET' }, removedFields: ['SECRET'], truncatedArrays: [] },
  });
  expect(JSON.stringify(toMessage(change, { format }))).toContain('SECRET');
  Object.assign(change, { id: 'hashed', document: { _id: 'hashed' }, before: undefined });
  change.documentKey._id = 'hashed';
  delete change.update.updatedFields.card;
  change.update.removedFields.pop();
  expect(JSON.stringify(toMessage(change, { format }))).not.toContain('SECRET');
});

test('whatever replaces a document, its bytes decode to the replacement', () => {
  const { document } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, -0, 1, 1.5, 2 ** 40, '', 'a', true, false, null, new Date(0), new Date(1)),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('document'),
    ),
    document: fc.dictionary(fc.constantFrom('a', 'b', '0', '1'), tie('value'), { noNullPrototype: true }),
  }));
  const holds = fc.property(document, document, (fullDocument, replacement) => {
    const change = Object.assign(storedChange('insert', { fullDocument }), { document: replacement });
    expect(BSON.deserialize(currentBson(change).document)).toStrictEqual(replacement);
  });
  fc.assert(holds, { numRuns: 1000 });
});

test("a schema's Map, Set, URL and bigint keep their contents", () => {
  const document = { map: new Map([[1, 2]]), set: new Set('ab'), url: new URL('https://a.example/'), n: 2n ** 60n };
  expect(documentOf({ ...testChange(), document })).toBe(
    '{"map":{"1":2},"set":["a","b"],"url":"https://a.example/","n":{"$numberLong":"1152921504606846976"}}',
  );
});

const cyclic = {};
cyclic.self = cyclic;

test.for([
  [{ a: [{ b: new Date(NaN) }] }, /"document\.a\.0\.b" cannot be written, because it is an invalid Date/],
  [{ n: 2n ** 63n }, /more than 64 bits/],
  [{ 'a\0b': 1 }, /NUL character/],
  [cyclic, /contains itself/],
  ['text', /document is not an object/],
])('what BSON cannot hold is a permanent error that names it (%#)', ([document, message]) => {
  expect(() => currentBson({ ...testChange(), document })).toThrow(
    expect.objectContaining({ code: 'INVALID_DOCUMENT', permanent: true, message: expect.stringMatching(message) }),
  );
});

test('a far date is refused, and not guessed, in a copy and in an array whose items have moved', () => {
  const dates = rawField('dates', 0x04, documentWith({}, farDate('0', 2n ** 61n), farDate('1', 2n ** 62n)));
  const change = storedChange('insert', { fullDocument: documentWith({}, dates) });
  expect(() => currentBson({ ...change })).toThrow(/invalid Date/);
  change.document.dates.shift();
  expect(() => currentBson(change)).toThrow(/invalid Date/);
});
