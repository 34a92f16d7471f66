import type { FeedRequest } from '../contracts/feed.js';
import type { Position } from '../contracts/position.js';
import type { ChangesItem, GapItem, UndecodableItem } from '../contracts/reader.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** The point from which a scan continues. */
export interface ScanPlace {
  /**
   * The position at which the snapshot began. Every read of the scan sees all changes up to here, so a stream from here
   * leaves no gap.
   */
  readonly from: Position;
  /** The scan's progress, as ASCII text that only the source interprets. */
  readonly state: string;
}

export interface ScanRequest extends ScanPlace {
  /** Turns a state into the position that resumes from it. The scan calls it in the order of delivery. */
  readonly positionOf: (state: string) => Position;
  /** Called after the consumer has taken the items so far. */
  readonly onProgress: (rows: number, total: number) => void;
}

/** A source that can also list the documents that it has. */
export interface Snapshots {
  /**
   * Fixes the position at which the snapshot begins. Every row has the returned `version`, which sorts before those of
   * later changes.
   */
  begin(request: FeedRequest): Promise<ScanPlace & { version: string }>;
  /**
   * Yields the remaining rows. If it ends without the request's `signal` being aborted, the scan is complete. A gap
   * means that the oplog no longer reaches `from`, or that a collection was dropped during the scan.
   */
  scan(request: FeedRequest, scan: ScanRequest): AsyncIterable<ChangesItem | GapItem | UndecodableItem>;
  /** Throws `INVALID_OPTIONS` for a state that a scan cannot continue from. */
  checkState?(state: string): void;
}

export const Snapshots = defineCapability<Snapshots>('tailrace.snapshots', ADD_A_SOURCE);
