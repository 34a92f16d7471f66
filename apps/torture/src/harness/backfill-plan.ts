// Decides which backfills the run asks for.

import { STALLING, TENANTS, type Selection } from '../check/evidence.js';
import type { Random } from '../random.js';
import { COPIES, OF_TENANTS } from '../settings.js';

const tenantsWith = (images: string) => OF_TENANTS.filter((each) => each.images === images).map(({ id }) => id);

/** Each list is one kind of subscription. No two lanes share a kind, so one lane knows all backfills of its own. */
export const LANES: readonly (readonly (readonly string[])[])[] = [
  [['log'], COPIES, tenantsWith('latest')],
  [['counter'], [STALLING], tenantsWith('exact')],
  [['parking'], ['pattern']],
];

const QUEUED_ONE_IN = 3;
const CANCELLED_ONE_IN = 5;
/** The keys of the latest writes are likely to change again while their rows are read. */
const IDS = { latest: 40, any: 80 };

/** The backfills that one subscription is asked for at once. */
export interface Turn {
  readonly by: string;
  readonly selections: readonly Selection[];
  /** The index of the one to cancel, as soon as the first has begun. */
  readonly cancels: number | undefined;
}

/** `keys` has the key of each write so far. The draws do not depend on it, so the seed fixes all but the ids. */
export function drawTurn(random: Random, ids: readonly string[], keys: readonly string[]): Turn {
  const by = ids[random(ids.length)]!;
  const count = random(QUEUED_ONE_IN) === 0 ? 2 + random(2) : 1;
  const selections = Array.from({ length: count }, () => drawSelection(random, keys));
  return { by, selections, cancels: random(CANCELLED_ONE_IN) === 0 ? random(count) : undefined };
}

function drawSelection(random: Random, keys: readonly string[]): Selection {
  switch (random(6)) {
    case 0:
      return { tenants: Array.from({ length: TENANTS / 2 }, () => random(TENANTS)) };
    case 1:
      return { leastStep: 2 + random(3) };
    case 2:
    case 3: {
      const any = Array.from({ length: IDS.any }, () => keys[random(keys.length)]!);
      return { ids: [...new Set([...keys.slice(-IDS.latest), ...any])] };
    }
    default:
      return {};
  }
}

export function optionsOf({ ids, tenants, leastStep }: Selection) {
  if (ids) return { ids };
  if (tenants) return { where: { tenant: { $in: tenants } } };
  return leastStep === undefined ? {} : { where: { step: { $gte: leastStep } } };
}
