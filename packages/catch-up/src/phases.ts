// What one reader gives, in order:
//
//   begin ──▶ rows ──▶ end ──▶ live changes
//               │                  └──a gap whose policy is 'snapshot'──▶ the gap, and another snapshot
//               └──the oplog has lost T0──▶ another snapshot, once
//
// A run that starts from a stored position joins at that point. The stream is not opened until the scan has ended.

import { TailraceError } from '@tailrace/core';
import type { ChangeReader, FeedItem, FeedRequest, GapItem, Position, Snapshots } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { parseScanPosition, scanPositions, SCANNED, type ScanPosition } from './scan-position.js';

const MOST_ATTEMPTS = 2;

export class Phases {
  /** Set when the items have ended because another snapshot is due. */
  nextAttempt: number | undefined;
  readonly #snapshots: Snapshots;
  readonly #request: FeedRequest;
  readonly #inward: FeedRequest;
  #position: Position;
  #rows: AsyncIterator<FeedItem> | undefined;

  /** `request` has the user's policies, and `inward` is what the source is asked. */
  constructor(snapshots: Snapshots, request: FeedRequest, inward: FeedRequest) {
    this.#snapshots = snapshots;
    this.#request = request;
    this.#inward = inward;
    this.#position = request.start as Position;
  }

  async *items(live: ChangeReader, scan: ScanPosition | undefined): AsyncGenerator<FeedItem> {
    if (scan && !(yield* this.#snapshot(scan))) return;
    // Until the stream has given something, lost history means that the snapshot, with its hooks, took too long.
    let justScanned = scan;
    for await (const item of live.items) {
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

  /** Lets the scan close what it holds, also if the consumer has walked away from its items. */
  async close(): Promise<void> {
    await this.#rows?.return?.();
  }

  /** Returns whether it has come to its end. */
  async *#snapshot(scan: ScanPosition): AsyncGenerator<FeedItem, boolean> {
    const { notify, partition, meet } = this.#request;
    const { snapshotId, from, state } = scan;
    const positionAt = scanPositions(scan);
    let { step } = scan;
    const positionOf = (state: string) => positionAt(++step, state);

    notify({ type: 'snapshot-started', snapshotId });
    if (step === 0)
      yield { kind: 'snapshot', phase: 'begin', snapshotId, position: (this.#position = positionOf(state)) };

    if (state !== SCANNED && !(yield* this.#scan(scan, positionOf))) return false;

    // Each partition stores that it is done before it looks at the others, so the last to do so sees them all.
    let last = true;
    if (partition.count > 1 && meet) {
      if (state !== SCANNED) yield { kind: 'changes', changes: [], position: (this.#position = positionOf(SCANNED)) };
      const all = await meet(this.#position);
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
    const { notify } = this.#request;
    const { snapshotId, from, state } = scan;
    const rate = rateMeter();
    const onProgress = (rows: number, total: number) =>
      notify({
        type: 'snapshot-progress',
        snapshotId,
        progress: { rows, total: Math.max(rows, total), rate: rate(rows) },
      });
    const rows = this.#snapshots.scan(this.#inward, { from, state, positionOf, onProgress })[Symbol.asyncIterator]();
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
    return !this.#inward.signal.aborted;
  }

  /** It is a gap like any other: a row that was delivered may have been deleted since, and nothing will say so. */
  *#outrun({ attempt, snapshotId }: ScanPosition, gap: GapItem): Generator<FeedItem, void> {
    if (attempt >= MOST_ATTEMPTS) throw outrunTwice(this.#request.id);
    this.#request.notify({ type: 'snapshot-outrun', snapshotId });
    yield* this.#startOver(gap, attempt + 1);
  }

  /** The position stays before the gap. So a crash ahead of the new generation meets the gap again. */
  *#startOver(gap: GapItem, attempt: number): Generator<FeedItem, void> {
    yield { ...gap, position: this.#position, rebuilds: true };
    this.nextAttempt = attempt;
  }

  #policyFor({ reason }: GapItem) {
    return reason === 'history-lost' ? this.#request.onHistoryLost : this.#request.onDrop;
  }
}

/** Rows a second, since the first reading. */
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
