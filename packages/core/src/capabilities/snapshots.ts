import type { FeedRequest } from '../contracts/feed.js';
import type { Position } from '../contracts/position.js';
import type { ChangesItem, GapItem, UndecodableItem } from '../contracts/reader.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** Where a scan stands. */
export interface ScanPlace {
  /** T0. Every read of the scan sees all up to here, so a stream from here leaves no gap. */
  readonly from: Position;
  /** The source's own text, in ASCII. */
  readonly state: string;
}

export interface ScanRequest extends ScanPlace {
  /** Makes the position that resumes from a state. It is called in the order of delivery. */
  readonly positionOf: (state: string) => Position;
  /** Called once the items so far have been taken. */
  readonly onProgress: (rows: number, total: number) => void;
}

/** A source that can also list the documents that it has. */
export interface Snapshots {
  /** Fixes T0. `version` is that of the rows, and sorts before those of later changes. */
  begin(request: FeedRequest): Promise<ScanPlace & { version: string }>;
  /**
   * The rest of the rows, until the request's `signal` is aborted. Having ended by itself, the scan is complete. A gap
   * says that the oplog has lost T0, or that a collection has gone under the scan.
   */
  scan(request: FeedRequest, scan: ScanRequest): AsyncIterable<ChangesItem | GapItem | UndecodableItem>;
  /** Throws `INVALID_OPTIONS` for a state that no scan could go on from. */
  checkState?(state: string): void;
}

export const Snapshots = defineCapability<Snapshots>('tailrace.snapshots', ADD_A_SOURCE);
