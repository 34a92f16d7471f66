// Decides how many events a cursor asks for next. The server limits a reply only by a count and by 16 MB, so the count
// comes from the sizes of recent events.

const MEGABYTE = 1024 * 1024;
export const MOST_EVENTS = 2000;
/** The server's limit for one reply. */
export const REPLY_BYTES = 16 * MEGABYTE;
/** A larger reply would take more memory and save no time. */
export const MOST_REPLY_BYTES = 4 * MEGABYTE;
/** The cursor holds the reply that is being consumed and the next one. */
const MOST_REPLIES = 2;
/** Two such replies leave a third of the limit for events that are larger than expected. */
const REPLY_SHARE = 1 / 3;
const GROWTH = 8;
const RECENT_EVENTS = 8;

/** The size that a cursor expects of an event until it has seen one. */
export const FIRST_EVENT_BYTES = MEGABYTE;

/**
 * Whether a reader with this limit may begin with a full reply, although that may have 16 MB. A handler's first batches
 * are then full too. Under the default budget, three readers may do that at once.
 */
export function mayBeginFull(limit: number): boolean {
  return limit >= 1.75 * REPLY_BYTES;
}

export interface Holdings {
  /** The replies that wait to be taken, and the memory that they occupy. */
  readonly replies: number;
  readonly bytes: number;
  /** The most bytes that the cursor should hold. */
  readonly limit: number;
  /** The expected size of the next events. */
  readonly eventBytes: number;
}

/** Zero means that the cursor must wait for its consumer. A cursor that holds nothing always asks for an event. */
export function nextBatchSize({ replies, bytes, limit, eventBytes }: Holdings): number {
  if (replies >= MOST_REPLIES) return 0;
  const room = Math.min(limit * REPLY_SHARE, limit - bytes, MOST_REPLY_BYTES);
  return Math.max(replies === 0 ? 1 : 0, Math.min(MOST_EVENTS, Math.floor(room / eventBytes)));
}

/**
 * The size to expect after a reply with events of these sizes. It rises at once and falls in steps, so a few small events among
 * large ones do not bring a full batch. The last events count by themselves, because the mean hides a recent growth.
 */
export function nextEventBytes(expected: number, sizes: readonly number[]): number {
  if (sizes.length === 0) return expected;
  const mean = sizes.reduce((sum, size) => sum + size, 0) / sizes.length;
  return Math.max(expected / GROWTH, mean, ...sizes.slice(-RECENT_EVENTS));
}
