import { checkChoice, checkKeys, type Subscription } from '@tailrace/core';
import { compareSettingsOf, MIRROR_OPTIONS, type CompareOptions, type Host, type MirrorOptions } from './options.js';
import { checkPair } from './pair/check-pair.js';
import { pairOf } from './pair/pair.js';
import { prepareTarget } from './prepare-target.js';
import { audit, type Mode } from './verify/audit.js';
import type { Report } from './verify/report.js';
import { waitForHandle } from './verify/wait-for-mirror.js';
import { apply } from './write/apply.js';
import { sweep } from './write/sweep.js';

export interface Mirror extends Subscription {
  /** Overwrites the target and then sweeps it. Resolves once that is ordered; `caughtUp()` waits for its end. */
  rebuild(): Promise<void>;
  /** Compares the target with the source, and writes nothing. */
  verify(options?: CompareOptions): Promise<Report>;
  /** Compares them, and rewrites what differs. */
  repair(options?: CompareOptions): Promise<Report>;
}

/** Keeps the target equal to a collection. Resolves as `subscribe` does, before the first copy is complete. */
export async function mirror(host: Host, options: MirrorOptions): Promise<Mirror> {
  checkKeys('mirror', options, MIRROR_OPTIONS);
  const pair = pairOf('mirror()', host, options);
  const { id, collection, snapshot, batch, retry, onDrop = 'snapshot', onHistoryLost = 'snapshot' } = options;
  const images = checkChoice('images', options.images ?? 'latest', ['latest', 'exact']);
  await prepareTarget(host, id, pair);

  const subscription = await host.subscribe({
    id,
    collection,
    start: 'snapshot',
    images,
    snapshot,
    batch,
    retry,
    onDrop,
    onHistoryLost,
    batchHandler: (changes, { signal }) => apply(pair, changes, signal),
    // After a drop, the source may have come back with another collation.
    onSnapshot: ({ phase }, { signal }) => (phase === 'end' ? sweep(pair, signal) : checkPair(pair, signal)),
  });

  async function compare(mode: Mode, given: CompareOptions = {}): Promise<Report> {
    const settings = compareSettingsOf(mode, given);
    return audit(mode, { host, pair, waitForMirror: waitForHandle(subscription, settings.patienceMs) }, settings);
  }

  return {
    ...subscription,
    rebuild: () => subscription.reset({ to: 'snapshot' }),
    verify: (given) => compare('verify', given),
    repair: (given) => compare('repair', given),
  };
}
