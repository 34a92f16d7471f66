import type { Db, ReadPreference, TagSet } from 'mongodb';

/** What a replica set member's reply to `hello` says about it. */
export interface Member {
  readonly host: string;
  readonly tags: TagSet | undefined;
  readonly lastWriteMs: number;
}

export interface MemberPreference {
  readonly tags?: readonly TagSet[] | undefined;
  readonly maxStalenessSeconds?: number | undefined;
}

export function restrictsMembers({ tags = [], maxStalenessSeconds = 0 }: MemberPreference): boolean {
  return tags.length > 0 || maxStalenessSeconds > 0;
}

/** Names the secondaries that may be read, for a message. */
export function describeSecondary(preference: MemberPreference): string {
  const { tags, maxStalenessSeconds } = preference;
  if (!restrictsMembers(preference)) return 'secondary';
  return `secondary that fits the read preference ${JSON.stringify({ tags, maxStalenessSeconds })}`;
}

/** The mode `secondary`, with the client's own tags and `maxStalenessSeconds`. */
export function secondaryPreference({ readPreference }: Db): ReadPreference {
  const { tags, maxStalenessSeconds } = readPreference;
  // Use the class from the client's own copy of the driver.
  const Own = readPreference.constructor as typeof ReadPreference;
  return new Own('secondary', tags, maxStalenessSeconds ? { maxStalenessSeconds } : {});
}

/**
 * Follows the Server Selection specification: it leaves out stale secondaries, and then applies the first tag set that
 * matches any of the rest. `newestWriteMs` is the primary's last write, or without a primary the latest of any
 * secondary.
 */
export function eligibleMembers(
  secondaries: readonly Member[],
  { tags = [], maxStalenessSeconds = 0 }: MemberPreference,
  { newestWriteMs, heartbeatMs }: { newestWriteMs: number; heartbeatMs: number },
): Member[] {
  const fresh = secondaries.filter(
    ({ lastWriteMs }) =>
      maxStalenessSeconds <= 0 || newestWriteMs - lastWriteMs + heartbeatMs <= maxStalenessSeconds * 1000,
  );
  if (tags.length === 0) return fresh;
  const matching = (set: TagSet) =>
    fresh.filter((member) => Object.entries(set).every(([name, value]) => member.tags?.[name] === value));
  return tags.map(matching).find((members) => members.length > 0) ?? [];
}
