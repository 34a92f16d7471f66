import { setTimeout as sleep } from 'node:timers/promises';
import type { Change, HandlerContext, MongoTransaction, Subscription, Tailrace } from '@tailrace/starter';
import { departureOf, isOfTenant, LAST_STEP, REMOVAL, STALLING, type Item } from '../check/evidence.js';
import { CONSUMERS, DATABASE, OF_TENANTS, UNTOUCHED } from '../settings.js';
import type { Recorder } from './recorder.js';

const PARTITIONED_ONE_IN = 4;

/** For each id, a function that subscribes. */
export function subscribersOf(
  tailrace: Tailrace<MongoTransaction>,
  recorder: Recorder,
): Record<string, () => Promise<Subscription>> {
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

    [STALLING]: () =>
      tailrace.subscribe<Item>({
        id: STALLING,
        collection: ['items', 'bulky'],
        images: 'exact',
        partitions: CONSUMERS,
        async handler(change, context) {
          const finish = begin(STALLING, change, context);
          const stallMs = (change.document?.stallsUntil ?? 0) - Date.now();
          if (stallMs > 0) await sleep(stallMs);
          finish();
        },
      }),

    pattern: () =>
      tailrace.subscribe<Item>({
        id: 'pattern',
        database: new RegExp(`^${DATABASE}`),
        collection: 'items',
        images: 'latest',
        partitions: 2,
        handler: (change, context) => recordWithImage('pattern', change, context),
      }),

    ...Object.fromEntries(OF_TENANTS.map((each) => [each.id, () => subscribeToTenant(each)])),
  };

  function subscribeToTenant({ id, tenant, images }: (typeof OF_TENANTS)[number]): Promise<Subscription> {
    return tailrace.subscribe<Item>({
      id,
      collection: 'items',
      filter: { where: { tenant } },
      images,
      partitions: tenant % PARTITIONED_ONE_IN === 0 ? CONSUMERS : 1,
      handler(change, context) {
        if (images === 'exact') begin(id, change, context)();
        // Without a document nothing shows whose a change is, so every tenant rightly gets it.
        else if (!change.removed || isOfTenant(change.id, tenant)) recordWithImage(id, change, context);
      },
    });
  }

  function recordWithImage(by: string, change: Change<Item>, context: HandlerContext): void {
    const image = { step: change.removed ? REMOVAL : change.document.step, zone: zoneOf(change) };
    const step = change.update ? (change.update.updatedFields.step as number) : image.step;
    recorder.beginCall({ by, key: change.id, step, position: change.position, image }, context)();
  }

  function begin(by: string, change: Change<Item>, context: HandlerContext): () => void {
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
