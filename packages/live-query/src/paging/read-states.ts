import type { Document, FoundDocument, Moment, PointInTimeReads, QueryRequest } from '@tailrace/core';
import { isSame, nameOf, rowKey } from '../result/row.js';
import type { Write } from '../result/write.js';
import type { BatchFacts, Incomplete } from './plan-writes.js';

/**
 * Reads documents as they were before and after a batch's changes, with one query for each side. That gives a paged
 * query what exact images would. Returns `undefined` if a state is not found, and rejects if the server no longer has them.
 */
export async function readStates(
  reads: PointInTimeReads,
  request: QueryRequest,
  documents: readonly Incomplete[],
  isRead: BatchFacts['isRead'],
): Promise<Write[] | undefined> {
  const name = nameOf(request);

  async function readAt(wanted: readonly Incomplete[], moment: Moment) {
    if (wanted.length === 0) return new Map<string, FoundDocument>();
    const where = { _id: { $in: wanted.map(({ first }) => first.change.id as unknown) } };
    const { documents: found, isComplete } = await reads.find(request, { where, moment: { at: moment } });
    const byKey = new Map(found.map((each) => [rowKey(name, each.id, () => each.bson), each]));
    // Two shards can hold the same `_id`.
    return isComplete && byKey.size === found.length && found.every(({ error }) => !error) ? byKey : undefined;
  }

  // The documents are in the order of their first changes, and none was changed earlier in the batch.
  const justBefore = momentBefore(reads.momentOf(documents[0]!.first.change));
  const justAfter = documents.map(({ last }) => reads.momentOf(last.change)).reduce((a, b) => (a > b ? a : b));
  const [befores, afters] = await Promise.all([
    readAt(
      documents.filter(({ first }) => first.change.type !== 'insert'),
      justBefore,
    ),
    readAt(
      documents.filter(({ last, showsEarly }) => last.change.type === 'update' || showsEarly),
      justAfter,
    ),
  ]);
  if (!befores || !afters) return undefined;

  const writes: Write[] = [];
  for (const { first, last, showsEarly } of documents) {
    const { key, bytes } = last.write;
    const [before, after] = [befores.get(key), afters.get(key)];
    const isUpdate = last.change.type === 'update';
    if ((!before && first.change.type !== 'insert') || (!after && isUpdate)) return undefined;
    // Two equal states mean that the first read has seen the transaction already, and so not what it has replaced.
    if (showsEarly && before && after && agree(before.document, after.document, isRead)) return undefined;
    writes.push({
      ...last.write,
      document: isUpdate ? after!.document : last.write.document,
      bytes: bytes + (before?.bson.length ?? 0),
      previous: { document: before?.document, replacedAt: first.write.version, showsEarly },
    });
  }
  return writes;
}

function agree(a: Document, b: Document, isRead: BatchFacts['isRead']): boolean {
  return Object.keys({ ...a, ...b }).every((field) => !isRead(field) || isSame(a[field], b[field]));
}

const momentBefore = (moment: Moment): Moment => String(BigInt(moment) - 1n).padStart(moment.length, '0');
