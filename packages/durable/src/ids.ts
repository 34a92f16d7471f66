import { isTailraceError } from '@tailrace/core';
import { keySegment, mapInBatches, type Records } from '@tailrace/core/internal';
import { ROOT, TOMBSTONE, type Root, type Tombstone } from './formats.js';

/** A damaged record must not hide the others, nor itself: its id is read from its key, and `describe` says the rest. */
export async function listIds(records: Records, scope: string): Promise<string[]> {
  const prefix = `subscriptions/${keySegment(scope)}/`;
  const roots = (await records.store.listKeys(prefix, '/root')).filter(({ key }) => key.split('/').length === 4);
  const ids = await mapInBatches(roots, async ({ key }) => {
    try {
      const root = await records.read<Root | Tombstone>(key, (value) => ('forgotten' in value ? TOMBSTONE : ROOT));
      return root && !('forgotten' in root.value) ? root.value.id : [];
    } catch (error) {
      if (!isTailraceError(error, 'CORRUPT_RECORD')) throw error;
      return key
        .split('/')[2]!
        .replace(/%([0-9a-f]{4})/g, (_, unit: string) => String.fromCharCode(parseInt(unit, 16)));
    }
  });
  return ids.flat().sort();
}
