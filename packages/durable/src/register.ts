import { TailraceError, type FeedRequest, type Images, type Position } from '@tailrace/core';
import { quote, type Stored } from '@tailrace/core/internal';
import { checkDefinition } from './definition.js';
import { sweep } from './forget.js';
import { earliest, positionOf, type Root, type Tombstone } from './formats.js';
import { reset } from './generations.js';
import type { Ledger } from './ledger.js';
import { lastPosition, storeLostError } from './loss/errors.js';
import { layoutOf, lossOf, type Orphan } from './loss/judge.js';
import type { KnownRecords } from './loss/known-records.js';
import { sealAll } from './seal.js';
import { storedSourceOf } from './stored-source.js';
import type { Stack } from './tenure.js';

interface Registration {
  readonly ledger: Ledger;
  readonly stack: Stack;
  readonly request: FeedRequest;
  readonly known: KnownRecords;
}

/** Prepares a request from what is stored for its id. If nothing is, it stores the root record first. */
export async function register(registration: Registration): Promise<FeedRequest> {
  const { ledger, stack, request } = registration;
  for (;;) {
    const { root, tombstone } = await ledger.readRoot();
    const prepared = await (root ? resume(registration, root) : create(registration, tombstone));
    if (!prepared) continue;
    const start = prepared.start as Position;
    const snapshot = stack.positions.inSnapshot?.(start) === true;
    request.notify({
      type: 'start-position',
      stored: root !== undefined,
      time: stack.positions.timeOf(start),
      snapshot,
    });
    return prepared;
  }
}

/** This and `create` give `undefined` if the root is to be read again. */
async function resume({ ledger, stack, request, known }: Registration, stored: Stored<Root>) {
  const { inner, positions } = stack;
  const root = stored.value;
  checkDefinition(root, request);
  const checkpoints = await ledger.readCheckpoints(root);
  if (lossOf(root)) {
    // Any other start may have been in the program all along, and is no answer to the loss.
    const last = lastPosition(root, checkpoints, positions);
    if (request.start !== last) throw storeLostError(root, checkpoints, positions);
    await reset(ledger, async ({ generation }) => (generation === root.generation ? last : undefined));
    return undefined;
  }
  const reached = checkpoints.map((checkpoint) => positionOf(root, checkpoint));
  // Auto is resolved once, but never to none: its users count on a document.
  const kept = request.images === 'auto' && root.images !== 'none';
  const prepared = await inner.prepare({
    ...request,
    start: earliest(reached, positions),
    partition: { index: 0, count: root.partitions },
    images: kept ? root.images : request.images,
  });
  const images = prepared.images as Images;
  if (images !== root.images && !(await ledger.writeRoot({ ...root, images }, stored))) return undefined;
  const asked = request.partition.count;
  if (asked !== root.partitions) request.notify({ type: 'partitions-differ', asked, stored: root.partitions });
  known.noteRoot({ ...root, images });
  for (const [index, checkpoint] of checkpoints.entries()) known.noteCheckpoint(index, checkpoint);
  return { ...prepared, generation: root.generation };
}

async function create(registration: Registration, tombstone: Stored<Tombstone> | undefined) {
  const { ledger, stack, request, known } = registration;
  const orphans = tombstone ? [] : await ledger.findCheckpoints();
  if (orphans.length > 0) return markRootAsLost(registration, orphans);
  if (request.start === 'stored') throw noPosition(request.id, tombstone !== undefined);
  const prepared = await stack.inner.prepare(request);
  // A `forget` that was cut short leaves checkpoints, whose fences must not be given out again.
  const swept = tombstone && (await sweep(ledger, tombstone));
  if (tombstone && !swept) return undefined;
  const generation = (swept?.value.generation ?? 0) + 1;
  const { fence = 0, name: replaced } = swept?.value ?? {};
  const root = { ...rootFor(prepared), generation, since: generation, fence, replaced };
  if (!(await ledger.writeRoot(root, swept))) return undefined;
  known.noteRoot(root);
  return { ...prepared, generation };
}

/**
 * Checkpoints with no root and no tombstone are what an eviction leaves. The new root makes every start fail until
 * somebody decides, and the seals make an owner that is still running notice and store the true one again.
 */
async function markRootAsLost({ ledger, stack, request }: Registration, orphans: readonly Orphan[]) {
  const prepared = await stack.inner.prepare({ ...request, start: 'now' });
  const layout = layoutOf(orphans);
  const lost = { generation: layout.generation, cause: 'root' } as const;
  const root: Root = { ...rootFor(prepared), ...layout, since: 1, fence: 0, lost };
  if (await ledger.writeRoot(root, undefined)) await sealAll(ledger, root, 0);
  return undefined;
}

function rootFor({ id, source, partition, keyBy, images, start }: FeedRequest) {
  return {
    id,
    source: storedSourceOf(source.collection),
    partitions: partition.count,
    keyBy: keyBy ?? null,
    images: images as Images,
    start: start as Position,
  };
}

function noPosition(id: string, forgotten: boolean): TailraceError {
  const cause = forgotten ? 'it has been forgotten' : 'the store has nothing for it';
  return new TailraceError(
    'NO_POSITION',
    `${quote(id)} has start: 'stored', and ${cause}. Check the id, the database and the store. For a first start, or ` +
      "after the store has lost its records, subscribe once with start: 'snapshot', a Date or 'now'.",
  );
}
