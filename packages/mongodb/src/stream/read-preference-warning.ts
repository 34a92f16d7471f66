import type { FeedRequest } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Db } from 'mongodb';

const warned = new WeakSet<Db>();

/** Warns once for each database, however many subscriptions it has. */
export function warnOfReadPreference(db: Db, { notify }: Pick<FeedRequest, 'notify'>): void {
  const { mode } = db.readPreference;
  if (mode === 'primary' || mode === 'primaryPreferred' || warned.has(db)) return;
  warned.add(db);
  notify({
    type: 'setup-warning',
    message:
      `The client's read preference is ${quote(mode)}, but change streams always read from the primary. So does a ` +
      "snapshot, unless it has snapshot: { readFrom: 'secondaries' }, and then it keeps to the preference's tags and " +
      'maxStalenessSeconds.',
  });
}
