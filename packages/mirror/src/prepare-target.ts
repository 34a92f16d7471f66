import { isTailraceError } from '@tailrace/core';
import type { Host } from './options.js';
import { checkPair, refuseToEmpty } from './pair/check-pair.js';
import type { Pair } from './pair/pair.js';
import { IDS } from './pair/side.js';

/** A target that has none of the source's first ids is not the copy that the stored position belongs to. */
const PROBED_IDS = 100;

/**
 * Refuses a target that cannot be a copy, and orders a rebuild of one that is new. The order is stored before the
 * first write, which could make the target look like a copy to the next process.
 */
export async function prepareTarget(host: Host, id: string, pair: Pair): Promise<void> {
  const admin = host.admin(id);
  const ofSource = await checkPair(pair);
  const stored = await admin.describe().catch((error: unknown) => {
    if (!isTailraceError(error, 'UNKNOWN_ID')) throw error;
  });
  if (!stored) return refuseToEmpty(pair, ofSource);

  // `subscribe` refuses both of these, and the subscription that has the id must be left as it is.
  const isOpen = host.status().some((status) => status.id === id && status.state !== 'failed');
  if (isOpen || stored.collection !== ofSource.name) return;

  const first = await pair.source.page(undefined, PROBED_IDS, IDS);
  if (first.size > 0 && (await pair.target.lookUp(first.keys(), IDS)).size === 0) await admin.reset({ to: 'snapshot' });
}
