import { getHeapStatistics } from 'node:v8';

const heap = getHeapStatistics().heap_size_limit;
/**
 * It is a small share of the heap, because a decoded document can take several times its BSON, and a process has
 * several partitions.
 */
const window = Math.min(64 * 1024 * 1024, Math.floor(heap / 16));

/**
 * Limits on the changes that are held in memory, in bytes of BSON. A single change is always allowed, however large it
 * is.
 */
export const BYTE_LIMITS = {
  /** What the user has asked to hold at once: the changes that `open` has emitted, and a whole list of dead letters. */
  held: Math.floor(heap / 4),
  /** A partition's unfinished changes, and one page of dead letters. */
  window,
  /** One batch, and the dead letters that are written or redelivered together. */
  batch: Math.floor(window / 4),
} as const;
