import { TailraceError, type Change, type Codec } from '@tailrace/core';
import { sizeOf } from '../values/size.js';
import { Tagger, type Tagged } from '../values/tagger.js';
import { needsServer } from './failures.js';

/** How to make each delivered change again, whatever has been done to it since. */
const makers = new WeakMap<object, () => Change>();

/** `make` must give an equal change each time, which shares nothing with the last. */
export function remember(make: () => Change): Change {
  const change = make();
  makers.set(change, make);
  return change;
}

export function originalOf(change: Change<unknown>): Change {
  const make = makers.get(change);
  if (make) return make();
  throw new TailraceError('INVALID_OPTIONS', 'The codec takes the very change that was delivered, and not a copy.');
}

/** Like a position, its text means something only to the feed that made it. */
export function codecOf(feed: string): Codec {
  const tagger = new Tagger();
  const noBson = () => {
    throw needsServer('exact BSON');
  };
  return {
    bson: noBson,
    expression: noBson,
    size: (change) => (makers.has(change) ? sizeOf(originalOf(change)) : 0),
    encode: (change) => JSON.stringify({ feed, change: tagger.tag(originalOf(change)) }),

    decode(text) {
      try {
        const encoded = JSON.parse(text) as { feed: string; change: Tagged };
        if (encoded.feed !== feed || !Array.isArray(encoded.change)) throw new RangeError('Not of this feed');
        return remember(() => tagger.untag(encoded.change) as Change);
      } catch (cause) {
        const message = "This text is not a change that this memory feed's encode() made.";
        throw new TailraceError('CORRUPT_RECORD', message, { cause });
      }
    },
  };
}
