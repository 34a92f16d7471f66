import type { Stage } from './stage.js';

/** Enough that every partition is all but sure to get one. */
const PROBES = 24;

type Parts = Pick<Stage, 'cluster' | 'writer' | 'journal' | 'patience'>;

/** Inserts new keys, and returns how long after their acknowledgement the last subscription had handled them all. */
export async function awaitFlow({ cluster, writer, journal, patience }: Parts, withCopy: boolean): Promise<number> {
  let read = journal.read().length;
  const keys = await patience.repeat('the set to take a write', () => writer.insert('items', 'probe-', PROBES));
  const since = performance.now();
  const waiting = new Map(
    ['log', 'parking', 'counter', ...(withCopy ? ['copy'] : [])].map((id) => [id, new Set(keys)]),
  );
  const counts = cluster.db.collection<{ _id: string }>('counts');
  const behind = () => [...waiting].filter(([, left]) => left.size > 0).map(([id]) => id);

  await patience.until(
    () => `changes to reach ${behind().join(', ')}`,
    async () => {
      const entries = journal.read();
      for (const entry of entries.slice(read)) {
        if (entry.type === 'handled') waiting.get(entry.by)?.delete(entry.key);
        if (entry.type === 'copied') waiting.get('copy')?.delete(entry.key);
      }
      read = entries.length;
      if (behind().join() !== 'counter') return false;
      return (await counts.countDocuments({ _id: { $in: keys } }).catch(() => 0)) === keys.length;
    },
  );
  return performance.now() - since;
}
