// Decides where a batch may end. A group is the shortest run of changes that holds every transaction in it whole. Across
// shards, other changes can come between those of a transaction, and they then belong to its group.

import type { Change, FeedItem, Position } from '@tailrace/core';
import type { Barrier } from '../barriers.js';

/** How many ids of transactions that were only presumed whole are kept, to recognise a change that comes late. */
const MOST_PRESUMED = 10_000;

export interface Size {
  readonly changes: number;
  readonly bytes: number;
}

export interface Transaction {
  readonly transactionId: string;
  /** That of its last change so far. */
  version: string;
  /** What had been added by its last change so far. */
  through: Size;
  /** The same without rows, which come whether or not the stream has moved. */
  streamed: Size;
  /** No change of it has a later version. It is unset until the source has said so. */
  end?: string;
}

interface Entry {
  readonly change: Change;
  readonly transaction: Transaction | undefined;
  /** What had been added by this change. */
  readonly through: Size;
  /** The position after it, and after any quiet positions that have followed. */
  position: Position;
  barriers?: Barrier[];
}

export interface GroupOptions {
  readonly hasPassed: (position: Position, version: string) => boolean;
  /**
   * In a backlog the source can only say that a transaction ended before now. So it is presumed whole once this much has
   * followed its last change.
   */
  readonly lookahead: Size;
  readonly onLateChange: (change: Change) => void;
}

export const exceeds = (size: Size, limit: Size) => size.changes > limit.changes || size.bytes > limit.bytes;
const plus = ({ changes, bytes }: Size, more: number): Size => ({ changes: changes + 1, bytes: bytes + more });
const between = (a: Size, b: Size): Size => ({ changes: b.changes - a.changes, bytes: b.bytes - a.bytes });

export class TransactionGroups {
  readonly #options: GroupOptions;
  readonly #open = new Map<string, Transaction>();
  readonly #presumed = new Set<string>();
  /** The entries from `#first` on have not been taken. */
  #entries: Entry[] = [];
  #first = 0;
  /** The transactions of this many of them are whole, and the first group is known to reach `#reach`. */
  #checked = 0;
  #reach = 0;
  #added: Size = { changes: 0, bytes: 0 };
  #streamed = this.#added;
  #taken = this.#added;
  #position: Position;
  #takenPosition: Position;
  #unasked: Transaction[] = [];
  #passing: FeedItem[] = [];

  constructor(start: Position, options: GroupOptions) {
    this.#options = options;
    this.#position = this.#takenPosition = start;
  }

  /** All that has been added and not taken. */
  get held(): Size {
    return between(this.#taken, this.#added);
  }

  /** The first group as far as it is known, if it waits for a transaction. */
  get waiting(): { readonly change: Change; readonly size: Size; readonly hasEnd: boolean } | undefined {
    const { change, transaction } = this.#entries[this.#first + this.#checked] ?? {};
    if (!change || !transaction) return undefined;
    return { change, size: between(this.#taken, transaction.through), hasEnd: transaction.end !== undefined };
  }

  add(item: FeedItem, bytesOf: (change: Change) => number): void {
    if (item.kind === 'changes') for (const change of item.changes) this.#addChange(change, bytesOf(change));
    this.#position = item.position;
    const last = this.#first < this.#entries.length ? this.#entries.at(-1) : undefined;
    if (!last) this.#passing.push(item);
    else if (item.kind !== 'changes') (last.barriers ??= []).push(item);
    // A quiet position after a barrier is dropped, since another will come.
    else if (!last.barriers) last.position = item.position;
  }

  /** The transactions whose `end` the source has not been asked for. The caller sets it. */
  takeUnasked(): Transaction[] {
    return this.#unasked.splice(0);
  }

  /** Yields an item for each group that is whole, and the other items in their order. */
  *take(): Generator<FeedItem> {
    for (const item of this.#passing.splice(0)) {
      this.#takenPosition = item.position;
      yield item;
    }
    for (let entry; (entry = this.#entries[this.#first + this.#checked]);) {
      const { transaction } = entry;
      if (transaction && !this.#isWhole(transaction)) return;
      this.#checked++;
      this.#reach = Math.max(this.#reach, (transaction ?? entry).through.changes);
      if (entry.through.changes === this.#reach) yield* this.#takeGroup();
    }
  }

  #addChange(change: Change, bytes: number): void {
    const { transactionId, version, position } = change;
    const through = (this.#added = plus(this.#added, bytes));
    const streamed = (this.#streamed = change.type === 'snapshot' ? this.#streamed : plus(this.#streamed, bytes));
    let transaction = transactionId === undefined ? undefined : this.#open.get(transactionId);
    if (transaction) {
      Object.assign(transaction, { version, through, streamed });
    } else if (transactionId !== undefined) {
      if (this.#presumed.delete(transactionId)) this.#options.onLateChange(change);
      this.#open.set(transactionId, (transaction = { transactionId, version, through, streamed }));
      this.#unasked.push(transaction);
    }
    this.#entries.push({ change, transaction, through, position });
  }

  #isWhole({ transactionId, streamed, end }: Transaction): boolean {
    if (end === undefined) return false;
    if (!this.#open.has(transactionId)) return true;
    if (!this.#options.hasPassed(this.#position, end)) {
      if (!exceeds(between(streamed, this.#streamed), this.#options.lookahead)) return false;
      this.#presumed.add(transactionId);
      if (this.#presumed.size > MOST_PRESUMED) this.#presumed.delete(this.#presumed.values().next().value!);
    }
    this.#open.delete(transactionId);
    return true;
  }

  /** A barrier within the group follows it, and the position does not pass the group before the last barrier has. */
  #takeGroup(): FeedItem[] {
    const group = this.#entries.slice(this.#first, (this.#first += this.#checked));
    const last = group.at(-1)!;
    if (2 * this.#first >= this.#entries.length) [this.#entries, this.#first] = [this.#entries.slice(this.#first), 0];
    this.#checked = 0;
    this.#taken = last.through;

    const inner = group.slice(0, -1).flatMap(({ barriers = [] }) => barriers);
    const before = this.#takenPosition;
    const items: FeedItem[] = [
      {
        kind: 'changes',
        changes: group.map(({ change }) => change),
        position: inner.length > 0 ? before : last.position,
      },
      ...inner.map((barrier, at) => ({ ...barrier, position: at < inner.length - 1 ? before : last.position })),
      ...(last.barriers ?? []),
    ];
    this.#takenPosition = items.at(-1)!.position;
    return items;
  }
}

/** The index nearest the middle before which the changes can be parted with no transaction on both sides, if any. */
export function middleCutOf(transactionIds: readonly (string | undefined)[]): number | undefined {
  const lastOf = new Map(transactionIds.map((id, index) => [id, index]));
  const middle = transactionIds.length / 2;
  let best: number | undefined;
  let reach = 0;
  for (const [index, id] of transactionIds.entries()) {
    if (index > reach && (best === undefined || Math.abs(index - middle) < Math.abs(best - middle))) best = index;
    reach = Math.max(reach, id === undefined ? index : lastOf.get(id)!);
  }
  return best;
}
