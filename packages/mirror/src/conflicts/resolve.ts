// Writes the rows that a unique index of the target has refused. The target's rows date from different times, so one
// can still hold a value that the source has since given to another.
//
//   write from the source ──▶ refused? ──▶ find the holders, and theirs ──▶ write again, the last holder first
//
// A holder is overwritten in place. Only a cycle needs a delete, and that hits a row which was reached before: in a
// simple cycle, the refused row itself. The caller's position is not stored yet, so that row comes again after a crash.

import { quote } from '@tailrace/core/internal';
import { byteHash } from '../bson/hash.js';
import type { Key } from '../bson/key.js';
import { readIndexes, type IndexSpec } from '../indexes/index-spec.js';
import { IDS, type Side } from '../pair/side.js';
import { deleteOutdated, rewrite, type RewriteContext, type Rewritten } from '../write/rewrite.js';
import type { Refused } from '../write/write.js';
import { findConflicts, type Conflict } from './holders.js';
import { isSearchableUnique } from './index-keys.js';

/** One search follows a chain of holders until their keys take this much. */
const SEARCH_BYTES = 4 * 1024 * 1024;
const LEAST_KEY_BYTES = 100;
/** Writes to the source can outdate a search, so a refusal without a known cause is tried this often. */
const MOST_IDLE_PASSES = 8;
const NAMED_HOLDERS = 3;

const HASHES = { keep: byteHash };

/** Makes these rows equal to the source's. If the target refuses some for good, it writes the others, and says why. */
export async function resolveConflicts(context: RewriteContext, rows: Iterable<Key>): Promise<string | undefined> {
  const { pair, signal } = context;
  let indexes: IndexSpec[] | undefined;
  let suspected = new Set<Key>();
  for (let pending = [...rows], idlePasses = 0; pending.length > 0;) {
    const { refused, sent } = await rewrite(context, pending);
    const overtaken = await findOvertaken(context, sent);
    if (refused.size === 0 && overtaken.length === 0) break;
    idlePasses = sent.size > overtaken.length ? 0 : idlePasses + 1;
    if (idlePasses >= MOST_IDLE_PASSES) return unexplained(pair.target, refused, overtaken);

    indexes ??= (await readIndexes(pair.target, signal)).filter(isSearchableUnique);
    const { order, cyclic, violations } = await searchHolders(context, indexes, refused);
    // A read of two rows is no snapshot, so a violation counts only when it is seen twice.
    const confirmed = violations.find(({ row }) => suspected.has(row));
    const isAllThatIsLeft = order.length === refused.size && cyclic.size === 0 && overtaken.length === 0;
    if (confirmed && idlePasses > (isAllThatIsLeft ? 0 : 2)) return violated(pair.source, pair.target, confirmed);
    suspected = new Set(violations.map(({ row }) => row));

    await deleteOutdated(context, cyclic);
    pending = [...new Set([...order, ...overtaken])];
  }
  return undefined;
}

/** Follows the refused rows to their outdated holders, and those to theirs. */
async function searchHolders({ pair, signal }: RewriteContext, indexes: readonly IndexSpec[], refused: Refused) {
  const reached = new Set(refused.keys());
  const cyclic = new Set<Key>();
  const violations: Conflict[] = [];
  let bytes = 0;
  for (let level = [...reached]; level.length > 0;) {
    const next = new Set<Key>();
    for await (const conflicts of findConflicts(pair, indexes, level, signal)) {
      for (const conflict of conflicts) {
        if (conflict.isInSource && namesIndex(refused.get(conflict.row), conflict.index)) violations.push(conflict);
        for (const holder of conflict.outdated) {
          if (reached.has(holder)) cyclic.add(holder);
          else if (!next.has(holder)) bytes += Math.max(holder.length, LEAST_KEY_BYTES);
          if (!reached.has(holder)) next.add(holder);
        }
      }
      if (bytes > SEARCH_BYTES) break;
    }
    for (const holder of next) reached.add(holder);
    // The chain is cut as a cycle is, and the next pass goes on from there.
    if (bytes > SEARCH_BYTES) for (const holder of next) cyclic.add(holder);
    level = bytes > SEARCH_BYTES ? [] : [...next];
  }
  return { order: [...reached].toReversed(), cyclic, violations };
}

/**
 * The keys that need another write. A holder may belong to another partition, whose newer write no condition can always
 * see. A row that changes in the source after this check has begun is left to the change that follows.
 */
async function findOvertaken({ pair, signal }: RewriteContext, sent: Rewritten['sent']): Promise<Key[]> {
  const present = await pair.target.lookUp(sent.keys(), IDS, signal);
  const first = await pair.source.lookUp(sent.keys(), HASHES, signal);
  const unlike = [...sent.keys()].filter(
    (key) => first.get(key) !== sent.get(key) || first.has(key) !== present.has(key),
  );
  const second = await pair.source.lookUp(unlike, HASHES, signal);
  return unlike.filter((key) => second.get(key) === first.get(key));
}

/** The driver's errors of a bulk write lack the server's `keyPattern`, so only the message tells the index. */
function namesIndex(message: string | undefined, { name }: IndexSpec): boolean {
  return message?.includes(` index: ${name} `) ?? false;
}

function violated(source: Side, target: Side, { row, index, holders }: Conflict): string {
  const others = holders.slice(0, NAMED_HOLDERS).map((key) => source.describe(key));
  return (
    `${target.label} has the unique index ${quote(index.name)}, which the source's data violates: the rows ` +
    `${source.describe(row)} and ${others.join(', ')} share a key. Drop that index, or correct the rows in the source.`
  );
}

function unexplained(target: Side, refused: Refused, overtaken: readonly Key[]): string {
  const [row, message] = [...refused][0] ?? [overtaken[0]!];
  if (!message)
    return `${target.label} has not kept what was written to the row ${target.describe(row)}. Check what else writes to it.`;
  const advice = 'If that lasts, drop the unique index, or delete the row that holds the key from the target.';
  return `${target.label} refuses the row ${target.describe(row)}. ${advice} It said: ${quote(message)}`;
}
