import { setTimeout as sleep } from 'node:timers/promises';
import type { Change, HandlerContext, MongoTransaction, Subscription, Tailrace } from '@tailrace/starter';
import {
  departureOf,
  INTERLEAVED,
  isOfTenant,
  LAST_STEP,
  PAGE_SIZE,
  REMOVAL,
  STALLING,
  type Item,
} from '../check/evidence.js';
import { CONSUMERS, COUNTED_ROWS, DATABASE, OF_TENANTS, UNTOUCHED } from '../settings.js';
import type { Recorder } from './recorder.js';

const PARTITIONED_ONE_IN = 4;
/** A handler takes this long for a row, so that a backfill lasts for seconds without keeping the machine busy. */
const ROW_MS = 4;
/** `parking` refuses the rows of a few untouched keys until their page is this old. */
const REFUSED_ROWS = { keys: new RegExp(`^${UNTOUCHED}\\d00$`), forMs: 3000 };
const snapshot = { pageSize: PAGE_SIZE };

/** For each id, a function that subscribes. */
export function subscribersOf(
  tailrace: Tailrace<MongoTransaction>,
  recorder: Recorder,
): Record<string, () => Promise<Subscription>> {
  return {
    log: () =>
      tailrace.subscribe<Item>({
        id: 'log',
        snapshot,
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
        snapshot,
        collection: 'items',
        images: 'none',
        partitions: 2,
        transactional: true,
        // A whole backlog takes one round trip, so that this subscription keeps up on a busy machine.
        async batchHandler(changes, { transaction: { db, session } }) {
          const counts = {
            counts: changes.filter((each) => !isRow(each)).map(countOne),
            [COUNTED_ROWS]: changes.filter(isRow).map((row) => countRow(recorder.backfillOf(row)!, row.id)),
          };
          for (const [name, updates] of Object.entries(counts))
            if (updates.length > 0) await db.collection<{ _id: string }>(name).bulkWrite(updates, { session });
        },
      }),

    copy: () => subscribeToCopy('copy', 'latest', 'first'),

    [INTERLEAVED]: () => subscribeToCopy(INTERLEAVED, 'exact', 'interleaved'),

    parking: () =>
      tailrace.subscribe<Item>({
        id: 'parking',
        snapshot,
        collection: 'items',
        concurrency: 4,
        retry: { attempts: 2, min: 10 },
        onFailure: 'dead-letter',
        handler(change, context) {
          if (Date.now() >= failsUntil(change)) return begin('parking', change, context)();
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
        snapshot,
        collection: ['items', 'bulky'],
        images: 'exact',
        partitions: CONSUMERS,
        async handler(change, context) {
          const finish = begin(STALLING, change, context);
          const stallMs = Math.max((change.document?.stallsUntil ?? 0) - Date.now(), isRow(change) ? ROW_MS : 0);
          if (stallMs > 0) await sleep(stallMs);
          finish();
        },
      }),

    pattern: () =>
      tailrace.subscribe<Item>({
        id: 'pattern',
        snapshot,
        database: new RegExp(`^${DATABASE}`),
        collection: 'items',
        images: 'latest',
        partitions: 2,
        handler: (change, context) => (isRow(change) ? handleRow : recordWithImage)('pattern', change, context),
      }),

    ...Object.fromEntries(OF_TENANTS.map((each) => [each.id, () => subscribeToTenant(each)])),
  };

  function subscribeToCopy(id: string, images: 'exact' | 'latest', mode: 'first' | 'interleaved') {
    return tailrace.subscribe<Item>({
      id,
      collection: 'items',
      filter: { where: { open: true } },
      images,
      start: 'snapshot',
      onHistoryLost: 'snapshot',
      onDrop: 'snapshot',
      snapshot: { ...snapshot, mode },
      partitions: 2,
      async handler(change, context) {
        if (isRow(change)) return handleRow(id, change, context);
        // This slows the scan down, so that it lasts until the next fault.
        if (change.id.startsWith(UNTOUCHED)) await sleep(8);
        const step = change.removed ? REMOVAL : change.document.steps.at(-1)!;
        recorder.copied({ by: id, key: change.id, step, zone: zoneOf(change) }, context);
      },
      onGap: ({ reason }) => recorder.record({ type: 'gap', by: id, reason }),
      onSnapshot: ({ phase, snapshotId }) => recorder.record({ type: 'snapshot', by: id, phase, snapshotId }),
    });
  }

  function subscribeToTenant({ id, tenant, images }: (typeof OF_TENANTS)[number]): Promise<Subscription> {
    return tailrace.subscribe<Item>({
      id,
      snapshot,
      collection: 'items',
      filter: { where: { tenant } },
      images,
      partitions: tenant % PARTITIONED_ONE_IN === 0 ? CONSUMERS : 1,
      async handler(change, context) {
        if (isRow(change)) await handleRow(id, change, context);
        else if (images === 'exact') begin(id, change, context)();
        // Without a document nothing shows whose a change is, so every tenant rightly gets it.
        else if (!change.removed || isOfTenant(change.id, tenant)) recordWithImage(id, change, context);
      },
    });
  }

  function recordWithImage(by: string, change: Change<Item>, context: HandlerContext): void {
    const image = { step: change.removed ? REMOVAL : change.document.step, zone: zoneOf(change) };
    const step = change.update ? (change.update.updatedFields.step as number) : image.step;
    recorder.beginCall({ by, step, image }, change, context)();
  }

  function begin(by: string, change: Change<Item>, context: HandlerContext): () => void {
    if (isRow(change)) return () => recorder.row(by, change, context);
    return recorder.beginCall({ by, step: stepOf(change) }, change, context);
  }

  function isRow(change: Pick<Change, 'type' | 'position'>): boolean {
    return recorder.backfillOf(change) !== undefined;
  }

  async function handleRow(by: string, row: Change<Item>, context: HandlerContext): Promise<void> {
    await sleep(ROW_MS);
    recorder.row(by, row, context);
  }
}

function failsUntil({ id, time, removed, document }: Change<Item>): number {
  if (REFUSED_ROWS.keys.test(id)) return time.getTime() + REFUSED_ROWS.forMs;
  return removed ? 0 : (document?.failsUntil ?? 0);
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

/** As with a change, only a row that an operator has noted may come again without being counted. */
function countRow(backfill: string, key: string) {
  const count = { $sum: ['$count', { $cond: ['$countedBeforeLoss', 0, 1] }] };
  const update = [{ $set: { backfill, key, count } }];
  return { updateOne: { filter: { _id: `${backfill} ${key}` }, update, upsert: true } };
}
