import type { FoundDocument, Moment, PointInTimeReads, QueryRequest } from '@tailrace/core';
import { nameOf, rowKey } from '../result/row.js';
import type { Write } from '../result/write.js';
import type { Incomplete } from './plan-writes.js';

/**
 * Reads documents as they were before and after a batch's changes, with one query for each side. That gives a paged
 * query what exact images would. Returns `undefined` if a state is not found, and rejects if the server no longer has them.
 */
export async function readStates(
  reads: PointInTimeReads,
  request: QueryRequest,
  documents: readonly Incomplete[],
): Promise<Write[] | undefined> {
  const name = nameOf(request);

  async function readAt(wanted: readonly Incomplete[], chooseMoment: () => Moment) {
    const byKey = new Map<string, FoundDocument | undefined>();
    if (wanted.length === 0) return byKey;
    const where = { _id: { $in: wanted.map(({ first }) => first.change.id as unknown) } };
    const found = await reads.find(request, { where, moment: { at: chooseMoment() } });
    for (const each of found.isComplete ? found.documents : []) {
      const key = rowKey(name, each.id, () => each.bson);
      // Two shards can hold the same `_id`.
      byKey.set(key, each.error || byKey.has(key) ? undefined : each);
    }
    return byKey;
  }

  // The documents are in the order of their first changes, and none was changed earlier in the batch.
  const justBefore = () => momentBefore(reads.momentOf(documents[0]!.first.change));
  const justAfter = () => documents.map(({ last }) => reads.momentOf(last.change)).reduce((a, b) => (a > b ? a : b));
  const [befores, afters] = await Promise.all([
    readAt(
      documents.filter(({ readsBefore }) => readsBefore),
      justBefore,
    ),
    readAt(
      documents.filter(({ readsAfter }) => readsAfter),
      justAfter,
    ),
  ]);

  const writes: Write[] = [];
  for (const {
    first,
    last: { write },
    readsBefore,
    readsAfter,
  } of documents) {
    const [before, after] = [befores.get(write.key), afters.get(write.key)];
    if ((readsBefore && !before) || (readsAfter && !after)) return undefined;
    writes.push({
      ...write,
      document: after?.document ?? write.document,
      bytes: write.bytes + (before?.bson.length ?? 0),
      previous: { document: before?.document, replacedAt: first.write.version, showsEarly: false },
    });
  }
  return writes;
}

const momentBefore = (moment: Moment): Moment => String(BigInt(moment) - 1n).padStart(moment.length, '0');
