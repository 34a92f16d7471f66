import { quote, TailraceError, type FeedRequest, type Images, type Position } from '@tailrace/core';
import { sweep } from './forget.js';
import type { Root } from './formats.js';
import { earliest } from './generations.js';
import type { Ledger } from './ledger.js';
import { collectionOf, isSameSource, storedSourceOf } from './stored-source.js';
import type { Stack } from './tenure.js';

/** Prepares a request from what is stored for its id. If nothing is, it stores the root record first. */
export async function register(
  ledger: Ledger,
  { inner, positions }: Stack,
  request: FeedRequest,
): Promise<FeedRequest> {
  for (;;) {
    const { root, tombstone } = await ledger.readRoot();

    if (root) {
      checkDefinition(root.value, request);
      const start = earliest(await ledger.readPositions(root.value), positions);
      const [asked, stored] = [request.partition.count, root.value.partitions];
      const partition = { index: 0, count: stored };
      // Auto is resolved once, but never to none: its users count on a document.
      const kept = request.images === 'auto' && root.value.images !== 'none';
      const prepared = await inner.prepare({
        ...request,
        start,
        partition,
        images: kept ? root.value.images : request.images,
      });
      const images = prepared.images as Images;
      if (images !== root.value.images && !(await ledger.writeRoot({ ...root.value, images }, root))) continue;
      if (asked !== stored) request.notify({ type: 'partitions-differ', asked, stored });
      return { ...prepared, generation: root.value.generation };
    }

    const prepared = await inner.prepare(request);
    // A `forget` that was cut short leaves checkpoints, whose fences must not be given out again.
    const swept = tombstone && (await sweep(ledger, tombstone));
    if (tombstone && !swept) continue;
    // With its root deleted by hand, a checkpoint must not pass for one of the new generation.
    const orphan = tombstone ? undefined : await ledger.readCheckpoint(0);
    const generation = ((swept ?? orphan)?.value.generation ?? 0) + 1;
    const created: Root = {
      id: request.id,
      generation,
      since: generation,
      fence: swept?.value.fence ?? 0,
      source: storedSourceOf(request.source.collection),
      partitions: request.partition.count,
      keyBy: request.keyBy ?? null,
      images: prepared.images as Images,
      start: prepared.start as Position,
    };
    if (await ledger.writeRoot(created, swept)) return { ...prepared, generation };
  }
}

function checkDefinition(root: Root, { id, source, keyBy }: FeedRequest): void {
  const wayOut = 'Use another id, or give up the stored position with admin(id).forget().';
  if (!isSameSource(root.source, source.collection)) {
    const [stored, asked] = [collectionOf(root.source), source.collection].map(quote);
    const message = `${quote(id)} is stored for the collection ${stored}, and cannot go on with ${asked}. ${wayOut}`;
    throw new TailraceError('DEFINITION_MISMATCH', message);
  }
  if ((root.keyBy ?? '_id') !== (keyBy ?? '_id')) {
    const [stored, asked] = [root.keyBy, keyBy].map((path) => quote(path ?? '_id'));
    const message = `${quote(id)} is stored with the key ${stored}, and cannot go on with keyBy ${asked}. ${wayOut}`;
    throw new TailraceError('DEFINITION_MISMATCH', message);
  }
}
