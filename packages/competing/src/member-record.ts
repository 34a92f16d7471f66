import { field, keySegment, MOST_PARTITIONS, type RecordFormat } from '@tailrace/core/internal';

/** What a heartbeat tells operators. These fields are not checked, so that damage to them cannot affect the assignment. */
export interface CursorFields {
  /** When it was sent, in milliseconds by its writer's clock. */
  readonly sentAt?: unknown;
  /** See `published-cursors.ts`. */
  readonly cursors?: unknown;
}

/** One for each process, whatever its number of subscriptions. Each heartbeat rewrites it. */
export interface MemberRecord extends CursorFields {
  readonly ttlMs: number;
  /** The newest format of this record that its writer can read. It is absent if that is 1. */
  readonly reads?: number;
  readonly subscriptions: readonly MemberSubscription[];
}

/** Takes the place of that record in a process with many subscriptions, so that a heartbeat stays small. */
export interface ShortMemberRecord extends CursorFields {
  readonly ttlMs: number;
  /** The revision of the member's `SubscriptionList`, which is stored first, and only when it has changed. */
  readonly list: string;
}

export interface SubscriptionList extends Pick<CursorFields, 'cursors'> {
  readonly subscriptions: readonly MemberSubscription[];
}

export interface MemberSubscription {
  readonly id: string;
  readonly generation: number;
  readonly partitions: number;
  /** The partitions that it owns or is about to claim. This is stored before the claim, so any other one is free. */
  readonly holds: readonly number[];
  /** Those whose claim has succeeded. */
  readonly owns: readonly number[];
  /** It wants no partition, and is releasing those that it has. */
  readonly leaving?: boolean;
  /** It has reached the source without a break, so a process that is cut off may leave its partitions to it. */
  readonly reached?: boolean;
  /** A `caughtUp()` in that process is waiting for the stored positions to move. */
  readonly waiting?: boolean;
  /** Where each partition in `owns` reads from. Like `CursorFields`, it is not checked. */
  readonly on?: unknown;
}

const isPartitionCount = field.between(1, MOST_PARTITIONS);
/** No valid duration is longer. A damaged one would let a dead member keep its partitions for ever. */
const isTtl = field.between(0, 2 ** 31 - 1);
const isIndexes = (value: unknown) => Array.isArray(value) && value.every(field.count);

function isMemberSubscription(value: unknown): boolean {
  const { id, generation, partitions, holds, owns } = Object(value) as Record<string, unknown>;
  return (
    field.text(id) && field.count(generation) && isPartitionCount(partitions) && isIndexes(holds) && isIndexes(owns)
  );
}

const subscriptions = field.list(isMemberSubscription);
const unchecked = () => true;
const cursorFields = { sentAt: unchecked, cursors: unchecked };

export const MEMBER: RecordFormat<MemberRecord> = {
  version: 1,
  fields: { ttlMs: isTtl, reads: field.optional(field.count), subscriptions, ...cursorFields },
};

/** A release that reads only format 1 takes this for a member that holds every partition which it has claimed. */
export const SHORT_MEMBER: RecordFormat<ShortMemberRecord> = {
  version: 2,
  fields: { ttlMs: isTtl, list: field.text, ...cursorFields },
};

export const SUBSCRIPTION_LIST: RecordFormat<SubscriptionList> = {
  version: 1,
  fields: { subscriptions, cursors: unchecked },
};

/** A key is one of these prefixes and a member's id. Lists have their own, so that polling the members reads none. */
export interface MemberKeys {
  readonly members: string;
  readonly lists: string;
}

export function memberKeysOf(scope: string): MemberKeys {
  return { members: `members/${keySegment(scope)}/`, lists: `subscription-lists/${keySegment(scope)}/` };
}
