import { getHeapStatistics } from 'node:v8';

const heap = getHeapStatistics().heap_size_limit;
/** A decoded document can take several times its BSON, and a process has several partitions. */
const window = Math.min(64 * 1024 * 1024, Math.floor(heap / 16));

/** Where whatever gathers changes stops, in bytes of BSON. One change always fits, however large it is. */
export const BYTE_LIMITS = {
  /** What the user has asked to hold at once: the changes that `open` has emitted, and a whole list of dead letters. */
  held: Math.floor(heap / 4),
  /** A partition's unfinished changes, and one page of dead letters. */
  window,
  /** One batch, and the dead letters that are written or redelivered together. */
  batch: Math.floor(window / 4),
} as const;
