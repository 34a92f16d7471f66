import { setTimeout as sleep } from 'node:timers/promises';
import type { Change, HandlerContext, MongoTransaction, Subscription, Tailrace } from '@tailrace/starter';
import { departureOf, LAST_STEP, REMOVAL, type Item } from '../check/evidence.js';
import { UNTOUCHED, type SUBSCRIPTIONS } from '../settings.js';
import type { Recorder } from './recorder.js';

export type Id = (typeof SUBSCRIPTIONS)[number];

/** For each id, a function that subscribes. */
export function subscribersOf(
  tailrace: Tailrace<MongoTransaction>,
  recorder: Recorder,
): Record<Id, () => Promise<Subscription>> {
  return {
    log: () =>
      tailrace.subscribe<Item>({
        id: 'log',
        collection: 'items',
        partitions: 4,
        concurrency: 8,
        async handler(change, context) {
          const finish = begin('log', change, context);
          // The delay is random, so that calls overtake each other wherever they are allowed to.
          await sleep(Math.random() * 30);
          finish();
        },
      }),

    counter: () =>
      tailrace.subscribe<Item>({
        id: 'counter',
        collection: 'items',
        images: 'none',
        partitions: 2,
        transactional: true,
        // A whole backlog takes one round trip, so that this subscription keeps up on a busy machine.
        async batchHandler(changes, { transaction: { db, session } }) {
          await db.collection<{ _id: string }>('counts').bulkWrite(changes.map(countOne), { session });
        },
      }),

    copy: () =>
      tailrace.subscribe<Item>({
        id: 'copy',
        collection: 'items',
        filter: { where: { open: true } },
        images: 'latest',
        start: 'snapshot',
        onHistoryLost: 'snapshot',
        onDrop: 'snapshot',
        snapshot: { pageSize: 100 },
        partitions: 2,
        async handler(change, { snapshotId, fence }) {
          // This slows the scan down, so that it lasts until the next fault.
          if (change.id.startsWith(UNTOUCHED)) await sleep(8);
          const step = change.removed ? REMOVAL : change.document.steps.at(-1)!;
          recorder.record({
            type: 'copied',
            key: change.id,
            step,
            zone: zoneOf(change),
            snapshotId: snapshotId!,
            fence,
          });
        },
        onGap: ({ reason }) => recorder.record({ type: 'gap', reason }),
        onSnapshot: ({ phase, snapshotId }) => recorder.record({ type: 'snapshot', phase, snapshotId }),
      }),

    parking: () =>
      tailrace.subscribe<Item>({
        id: 'parking',
        collection: 'items',
        concurrency: 4,
        retry: { attempts: 2, min: 10 },
        onFailure: 'dead-letter',
        handler(change, context) {
          if (change.removed || Date.now() >= (change.document.failsUntil ?? 0))
            return begin('parking', change, context)();
          recorder.record({ type: 'refused', key: change.id });
          throw new Error('Not yet');
        },
      }),

    quiet: () =>
      tailrace.subscribe<Item>({
        id: 'quiet',
        collection: 'rare',
        handler: (change, context) => begin('quiet', change, context)(),
      }),
  };

  function begin(by: 'log' | 'parking' | 'quiet', change: Change<Item>, context: HandlerContext): () => void {
    return recorder.beginCall({ by, key: change.id, step: stepOf(change), position: change.position }, context);
  }
}

function stepOf(change: Change<Item>): number {
  if (!change.removed) return change.document.steps.at(-1)!;
  const last = change.before?.steps.at(-1) ?? LAST_STEP;
  return last === LAST_STEP ? REMOVAL : departureOf(last + 1);
}

function zoneOf({ type, removed, document, documentKey: { zone, area } }: Change<Item>): number | undefined {
  if (type === 'delete') return area === undefined ? zone : -area;
  return removed ? undefined : document?.zone;
}

/** Counts a repeat too, unless an operator has noted that the change was counted before the store was lost. */
function countOne({ id, version }: { id: string; version: string }) {
  const isNew = { $gt: [version, '$countedBeforeLoss'] };
  const $set = { count: { $sum: ['$count', { $toInt: isNew }] }, version: { $max: ['$version', version] } };
  return { updateOne: { filter: { _id: id }, update: [{ $set }], upsert: true } };
}
