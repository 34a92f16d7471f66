import { expect, test } from 'vitest';
import { eventIdOfChange, eventIdsOfRows } from '../src/change/event-id.ts';

const TOKEN_START =
  '82676D3F2A000000012B042C0100296E5A1004A1B2C3D4E5F60718293A4B5C6D7E8F90463C6F7065726174696F6E54797065003C696E73657274' +
  '0046646F63756D656E744B65790046645F69640064';
const tokenOf = (id: number, digits = 24) =>
  `${TOKEN_START}${id.toString(16).toUpperCase().padStart(digits, '0')}000004`;
const ofRow = eventIdsOfRows({ ns: { db: 'shop', coll: 'orders' }, uuid: 'ab', version: '82676D3F2A00000001FF' });

test('the text of an event id stays as sinks have stored it', () => {
  const ids = [
    eventIdOfChange(tokenOf(1)),
    eventIdOfChange(tokenOf(1, 2000)),
    ofRow('EF9pZAABAAAA'),
    ofRow('A'.repeat(44)),
  ];
  expect(ids).toMatchInlineSnapshot(`
    [
      "82676D3F2A00000001LKJ6PSk3YcytwBad",
      "82676D3F2A00000001HWmAKdhYrfZWWbmT",
      "rme-pmMRALHXEFZsGEF9pZAABAAAA",
      "rme-pmMRALHXEFZsGsGs_IMJG23ChNuOuR4fQ35bbT2k9IVwhiD08GXAPsnY",
    ]
  `);
});

test('an event id does not depend on the token that was hashed before it', () => {
  const first = eventIdOfChange(tokenOf(1, 2));
  eventIdOfChange(tokenOf(2 ** 50, 200));
  expect(eventIdOfChange(tokenOf(1, 2))).toBe(first);
});

test('half a million changes of one cluster time have as many event ids', () => {
  const ids = Array.from({ length: 500_000 }, (_, index) => eventIdOfChange(tokenOf(index * 1_000_003)));
  expect(new Set(ids).size).toBe(ids.length);
});
