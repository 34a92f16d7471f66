import { checkAcknowledged, committedIn } from './committed.js';
import { checkCopy, checkLiveQueries } from './copies.js';
import { checkCounts, checkDeliveries } from './deliveries.js';
import { isOfTenant, SOURCES, type Entry, type Evidence, type Recorded, type Violation } from './evidence.js';
import { checkFailures } from './failures.js';
import { checkLatestImages, withDepartures } from './latest-images.js';
import { checkLeftovers } from './leftovers.js';
import { checkOrder } from './order.js';
import { checkReplays } from './replays.js';
import { checkSharing } from './sharing.js';

export function check(evidence: Evidence): Violation[] {
  const writes = SOURCES.flatMap((source) => evidence[source].writes);
  const journal = withDepartures(evidence.journal, writes);
  return [
    ...SOURCES.flatMap((source) => checkAcknowledged(evidence[source], committedIn(evidence[source]))),
    ...checkFailures(journal),
    ...evidence.recorded.flatMap((subscription) => checkRecorded(subscription, journal, evidence)),
    ...checkCounts(evidence.counts, committedIn(evidence.items)),
    ...checkCopy(evidence),
    ...checkLiveQueries(evidence),
    ...checkLeftovers(evidence),
    ...checkSharing(journal),
  ];
}

function checkRecorded({ id, sources, tenant, images }: Recorded, journal: readonly Entry[], evidence: Evidence) {
  const histories = sources.map((source) => evidence[source]);
  const writes = histories.flatMap((history) => history.writes).filter(({ key }) => isOfTenant(key, tenant));
  const documents = histories.flatMap((history) => history.documents).filter(({ _id }) => isOfTenant(_id, tenant));
  const committed = committedIn({ writes, documents });
  return [
    ...checkDeliveries(id, journal, committed),
    ...checkOrder(id, journal, committed),
    ...checkReplays(id, journal),
    ...(images === 'latest' ? checkLatestImages(id, journal, committed, writes) : []),
  ];
}
