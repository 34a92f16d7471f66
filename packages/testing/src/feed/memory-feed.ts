import {
  capabilities,
  Codec,
  feedOf,
  Head,
  offer,
  Partitioner,
  Positions,
  QuietPositions,
  Snapshots,
  TailraceError,
} from '@tailrace/core';
import type { Document, Feed, IdOf } from '@tailrace/core';
import { AbortScope, checkChoice, checkKeys } from '@tailrace/core/internal';
import type { Update } from './apply-update.js';
import { codecOf } from './codec.js';
import { Database } from './database.js';
import { partitioner } from './partition.js';
import { comparePositions, timeOfToken, tokenOf } from './position.js';
import { ownToken, prepare } from './prepare.js';
import { snapshotsOf } from './snapshots.js';
import { QUIET_MS, stream } from './stream.js';

export interface MemoryFeedOptions {
  /** As if every collection had `changeStreamPreAndPostImages`. `false` by default, as on a server. */
  readonly keepImages?: boolean;
}

/** A source, and the writes that it reports. Each write is committed when it returns. */
export interface MemoryFeed extends Feed {
  /** Returns the `_id`, which is made up if the document has none. */
  readonly insert: <T extends object = Document>(collection: string, document: T) => IdOf<T>;
  readonly update: (collection: string, id: unknown, update: Update) => void;
  readonly replace: (collection: string, id: unknown, document: object) => void;
  readonly delete: (collection: string, id: unknown) => void;
  readonly drop: (collection: string) => void;
  /**
   * Acts as if the oplog had been overwritten past every position so far, even those of running subscriptions. The
   * documents stay.
   */
  readonly loseHistory: () => void;
}

/** Takes the place of `mongoFeed(db)` in a test that has no server. */
export function memoryFeed(options: MemoryFeedOptions = {}): MemoryFeed {
  checkKeys('memoryFeed', options, ['keepImages']);
  const keepsImages = checkChoice('keepImages', options.keepImages ?? false, [true, false]);
  const database = new Database();
  const { history } = database;

  const capability = capabilities([
    offer(Positions, {
      scope: 'memory',
      compare: comparePositions,
      timeOf: (position) => timeOfToken(tokenOf(position)),
    }),
    offer(Head, {
      read: async () => history.positionOf(history.now),
      reached: (position, head) => comparePositions(position, head) >= 0,
    }),
    offer(QuietPositions, { intervalMs: QUIET_MS }),
    offer(Codec, codecOf(history.prefix)),
    offer(Partitioner, partitioner),
    offer(Snapshots, snapshotsOf(database)),
  ]);

  const feed = feedOf({
    capability,
    prepare: async (definition) => prepare(history, keepsImages, definition),

    async run(definition, resumePoint, { draining, signal, notify }, consume) {
      const { position: start, partition, fence } = resumePoint;
      if (typeof start !== 'string' || start === 'now') {
        throw new TailraceError('INVALID_OPTIONS', 'run() takes the request that prepare() returned.');
      }
      using reading = new AbortScope(draining, signal);
      const items = stream(
        history,
        definition,
        resumePoint,
        { signal: reading.signal, notify },
        ownToken(history, definition.id, start),
      );
      await consume({ capability, partition, fence, start, draining, signal, items, ack() {} });
    },
  });

  return {
    ...feed,
    insert: <T extends object>(collection: string, document: T) => database.insert(collection, document) as IdOf<T>,
    update: (collection, id, update) => database.update(collection, id, update),
    replace: (collection, id, document) => database.replace(collection, id, document),
    delete: (collection, id) => database.delete(collection, id),
    drop: (collection) => database.drop(collection),
    loseHistory: () => history.lose(),
  };
}
