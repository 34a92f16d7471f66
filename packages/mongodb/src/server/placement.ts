import { compareTimes, type Time } from '../position/token.js';

/**
 * From `time` on, these shards hold the collection. If `collection` is undefined, `shards` is the database's primary
 * shard.
 */
export interface Placement {
  readonly collection: string | undefined;
  readonly time: Time;
  /** Empty after a drop. */
  readonly shards: readonly string[];
}

/**
 * The shards on which a watched collection could be written to at or after `from`. `names` is absent for a pattern, which
 * may match any collection on the primary shard.
 */
export function shardsSince(history: readonly Placement[], names: readonly string[] | undefined, from: Time): string[] {
  const current = new Map<string | undefined, readonly string[]>();
  const shardsOf = (name: string | undefined) => {
    const own = current.get(name);
    return own?.length ? own : (current.get(undefined) ?? []);
  };
  const found = new Set<string>();
  const addCurrent = () => {
    for (const name of names ?? current.keys()) for (const shard of shardsOf(name)) found.add(shard);
  };
  for (const { collection, time, shards } of history.toSorted((a, b) => compareTimes(a.time, b.time))) {
    if (compareTimes(time, from) > 0) addCurrent();
    current.set(collection, shards);
  }
  addCurrent();
  return [...found];
}
