// Puts a snapshot in front of one reader's live changes. The items come in this order:
//
//   begin ──▶ rows ──▶ end ──▶ live changes
//               │                  └──a gap whose policy is 'snapshot'──▶ the gap, and another snapshot
//               └──the oplog no longer reaches the snapshot's time──▶ another snapshot, once
//
// A run that starts from a stored position joins at that point. The stream is not opened until the scan has ended.

import { TailraceError } from '@tailrace/core';
import type {
  Definition,
  FeedItem,
  GapItem,
  Partition,
  Position,
  ResumePoint,
  RunContext,
  ScanRequest,
} from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { parseScanPosition, scanPositions, SCANNED, type ScanPosition } from './scan-position.js';

const MOST_ATTEMPTS = 2;

/** Asks the source for the rest of the rows. */
type Scan = (scan: ScanRequest) => AsyncIterable<FeedItem>;

export class SnapshotReader {
  /** Set if the items have ended because another snapshot is needed. */
  nextAttempt: number | undefined;
  readonly #definition: Definition;
  readonly #partition: Partition;
  readonly #context: RunContext;
  readonly #scanSource: Scan;
  /** That of the last item. */
  #position: Position;
  #rows: AsyncIterator<FeedItem> | undefined;

  constructor(definition: Definition, { partition, position }: ResumePoint, context: RunContext, scan: Scan) {
    this.#definition = definition;
    this.#partition = partition;
    this.#position = position;
    this.#context = context;
    this.#scanSource = scan;
  }

  async *items(live: AsyncIterable<FeedItem>): AsyncGenerator<FeedItem> {
    const scan = parseScanPosition(this.#position);
    if (scan && !(yield* this.#snapshot(scan))) return;
    // If history is lost before the stream's first item, the snapshot and its hooks have taken too long.
    let justScanned = scan;
    for await (const item of live) {
      if (item.kind === 'gap' && this.#policyFor(item) === 'snapshot') {
        return yield* justScanned && item.reason === 'history-lost'
          ? this.#outrun(justScanned, item)
          : this.#startOver(item, 1);
      }
      justScanned = undefined;
      this.#position = item.position;
      yield item;
    }
  }

  /** Lets the scan close what it holds, even if the consumer has stopped iterating without closing the items. */
  async close(): Promise<void> {
    await this.#rows?.return?.();
  }

  /** Returns whether the snapshot is complete. */
  async *#snapshot(scan: ScanPosition): AsyncGenerator<FeedItem, boolean> {
    const { notify, exchangePositions } = this.#context;
    const { snapshotId, from, state } = scan;
    const positionAt = scanPositions(scan);
    let { step } = scan;
    const positionOf = (state: string) => positionAt(++step, state);

    notify({ type: 'snapshot-started', snapshotId });
    if (step === 0)
      yield { kind: 'snapshot', phase: 'begin', snapshotId, position: (this.#position = positionOf(state)) };

    if (state !== SCANNED && !(yield* this.#scan(scan, positionOf))) return false;

    // Only the last partition to finish reports the end. Each stores that it has finished before it reads the others'
    // positions, so the last one sees that they all have.
    let last = true;
    if (this.#partition.count > 1 && exchangePositions) {
      if (state !== SCANNED) yield { kind: 'changes', changes: [], position: (this.#position = positionOf(SCANNED)) };
      const all = await exchangePositions(this.#position);
      if (!all) return false;
      last = all.every((position) => (parseScanPosition(position)?.state ?? SCANNED) === SCANNED);
    }
    this.#position = from;
    yield last
      ? { kind: 'snapshot', phase: 'end', snapshotId, position: from }
      : { kind: 'changes', changes: [], position: from };
    notify({ type: 'snapshot-ended', snapshotId });
    return true;
  }

  async *#scan(scan: ScanPosition, positionOf: (state: string) => Position): AsyncGenerator<FeedItem, boolean> {
    const { notify, signal } = this.#context;
    const { snapshotId, from, state } = scan;
    const rate = rateMeter();
    const onProgress = (rows: number, total: number) =>
      notify({
        type: 'snapshot-progress',
        snapshotId,
        progress: { rows, total: Math.max(rows, total), rate: rate(rows) },
      });
    const rows = this.#scanSource({ from, state, positionOf, onProgress })[Symbol.asyncIterator]();
    this.#rows = rows;
    for await (const item of { [Symbol.asyncIterator]: () => rows }) {
      if (item.kind !== 'gap') {
        this.#position = item.position;
        yield item;
      } else if (item.reason === 'history-lost') {
        yield* this.#outrun(scan, item);
        return false;
      } else if (this.#policyFor(item) === 'snapshot') {
        yield* this.#startOver(item, 1);
        return false;
      }
      // A drop that is to be skipped is reported when the stream comes to it.
    }
    return !signal.aborted;
  }

  /** The handler is told of a gap, because a row that it got may have been deleted since, and no change will say so. */
  *#outrun({ attempt, snapshotId }: ScanPosition, gap: GapItem): Generator<FeedItem, void> {
    if (attempt >= MOST_ATTEMPTS) throw outrunTwice(this.#definition.id);
    this.#context.notify({ type: 'snapshot-outrun', snapshotId });
    yield* this.#startOver(gap, attempt + 1);
  }

  /** The position stays before the gap, so a process that crashes before the new generation is stored meets it again. */
  *#startOver(gap: GapItem, attempt: number): Generator<FeedItem, void> {
    yield { ...gap, position: this.#position, rebuilds: true };
    this.nextAttempt = attempt;
  }

  #policyFor({ reason }: GapItem) {
    return reason === 'history-lost' ? this.#definition.onHistoryLost : this.#definition.onDrop;
  }
}

/** Returns a function that gives the rows per second since its first call. */
function rateMeter(): (rows: number) => number {
  let first: { rows: number; at: number } | undefined;
  return (rows) => {
    const at = performance.now();
    first ??= { rows, at };
    return at > first.at ? Math.round(((rows - first.rows) * 1000) / (at - first.at)) : 0;
  };
}

function outrunTwice(id: string): TailraceError {
  return new TailraceError(
    'HISTORY_LOST',
    `The snapshot of ${quote(id)} has twice taken longer than the oplog lasts. Enlarge the oplog (replSetResizeOplog, ` +
      "with minRetentionHours above the scan's duration) or speed the handler up, then admin(id).reset({ to: 'snapshot' }).",
  );
}
