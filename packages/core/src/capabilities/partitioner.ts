import type { Change } from '../contracts/change.js';
import type { FeedRequest } from '../contracts/feed.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** A source's rule for dividing changes, for those that have left the stream. */
export interface Partitioner {
  /** The partition that would deliver each change, if there were `count`. The changes come from the codec. */
  partitionsOf(
    request: Pick<FeedRequest, 'id' | 'keyBy' | 'signal' | 'notify'>,
    changes: readonly Change[],
    count: number,
  ): Promise<number[]>;
}

export const Partitioner = defineCapability<Partitioner>('tailrace.partitioner', ADD_A_SOURCE);
