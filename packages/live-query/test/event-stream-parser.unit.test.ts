import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventStreamParser } from '../src/client/event-stream-parser.ts';

function parse(...chunks) {
  const parser = new EventStreamParser();
  return chunks.flatMap((chunk) => parser.push(Buffer.from(chunk)));
}

const message = (data) => ({ event: 'message', data });

test.for([
  ['data lines are joined', 'data: a\ndata: b\n\n', [message('a\nb')]],
  ['only one space is dropped', 'data:a\n\ndata:  b: c\n\n', [message('a'), message(' b: c')]],
  ['a field needs no colon', 'data\n\ndata\ndata\n\n', [message(''), message('\n')]],
  ['a name holds for one event', 'event: x\ndata: 1\n\ndata: 2\n\n', [{ event: 'x', data: '1' }, message('2')]],
  ['an event without data is dropped', 'event: x\n\ndata: 1\n\n', [message('1')]],
  ['an unfinished event is held', 'data: 1\n', []],
  ['lines end in three ways', 'data: a\r\ndata: b\rdata: c\n\r', [message('a\nb\nc')]],
  ['other separators are text', 'data: a\u2028b\u0085c\n\n', [message('a\u2028b\u0085c')]],
  ['only a leading byte order mark is dropped', '\ufeffdata: 1\n\n\ufeffdata: 2\n\n', [message('1')]],
  ['other fields are ignored', 'id: 1\nretry: 5\nData: 1\n data: 1\n\n', []],
  ['a comment does not end an event', 'data: a\n: hi\ndata: b\n\n', [{ comment: 'hi' }, message('a\nb')]],
])('%s', ([, text, items]) => {
  expect(parse(text)).toEqual(items);
});

test('a stream means the same wherever its chunks end', () => {
  const piece = fc.constantFrom('data: ', 'event: ', ':', '\n', '\r', '\r\n', '\n\n', 'é', '🌊', ' ', '\ufeff');
  const property = fc.property(fc.array(piece, { size: 'medium' }), fc.array(fc.nat(300)), (pieces, cuts) => {
    const bytes = Buffer.from(pieces.join(''));
    const ends = [0, ...cuts.toSorted((a, b) => a - b)];
    expect(parse(...ends.map((start, at) => bytes.subarray(start, ends[at + 1])))).toEqual(parse(bytes));
    expect(parse(...Array.from(bytes, (byte) => [byte]))).toEqual(parse(bytes));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
