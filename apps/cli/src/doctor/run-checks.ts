import { History, type FeedSource } from '@tailrace/core';
import { abortable, mapInBatches, messageOf, quote } from '@tailrace/core/internal';
import { createTailrace, memoryStore, type Tailrace } from '@tailrace/starter';
import { readWindow, type SubscriptionSummary } from '../operations/overview.js';
import { collectionText } from '../output/format.js';
import { databaseOf, type StoreRequest } from '../stores/open.js';
import { isRefusal, note, ok, problem, warning, type Check, type Finding } from './finding.js';
import { imageFindings } from './images.js';
import { positionFinding, windowFinding } from './oplog.js';
import { grant, readServer, topologyFinding, versionFinding, type Server } from './server.js';
import { checkStore } from './store.js';

const CHECK_MS = 15_000;

/** Changes nothing. A check that fails becomes a finding, so that the others are still made. */
export async function runChecks(request: StoreRequest, collections: readonly string[]): Promise<Finding[]> {
  await using tailrace = await createTailrace({ url: request.url, store: memoryStore(), logger: false });
  const db = databaseOf(tailrace);
  const server = await readServer(db);
  const basics = [topologyFinding(server), versionFinding(server)];
  const { findings: stored, subscriptions } = await checkStore(request, server, db.databaseName);
  if (basics.some(({ level }) => level === 'problem')) {
    const message = 'The right to watch, images and the oplog are not checked, since this server cannot be watched.';
    return [...basics, ...stored, note('privileges', message, 'Mend the server, and run doctor again.')];
  }

  const readable = subscriptions.filter((each) => 'partitions' in each);
  const sources = new Map(
    [...collections, ...readable.map(({ collection }) => collection)].map((each) => [collectionText(each), each]),
  );
  const [privileges, images, window, positions] = await Promise.all([
    mapInBatches(sources.size > 0 ? [...sources.values()] : [undefined], (collection) =>
      attempt('privileges', (signal) => watchFinding(tailrace, server, collection, signal)),
    ),
    attempt('images', () => imageFindings(db, server, collections, readable)),
    readWindow(tailrace),
    mapInBatches(readable, (each) => attempt('oplog', (signal) => reachFinding(tailrace, each, signal))),
  ]);
  return [...basics, ...privileges.flat(), ...stored, ...images, windowFinding(server, window), ...positions.flat()];
}

async function attempt(check: Check, run: (signal: AbortSignal) => Promise<Finding | Finding[]>): Promise<Finding[]> {
  const signal = AbortSignal.timeout(CHECK_MS);
  try {
    return [await abortable(run(signal), signal)].flat();
  } catch (error) {
    return [problem(check, `It could not be checked: ${messageOf(error)}`, 'Mend that, and run doctor again.')];
  }
}

/** This opens a stream to find out, since only the server knows what custom roles allow. */
async function watchFinding(
  tailrace: Tailrace,
  server: Server,
  collection: FeedSource['collection'] | undefined,
  signal: AbortSignal,
): Promise<Finding> {
  const { databaseName } = databaseOf(tailrace);
  const what = collection === undefined ? `all of the database ${quote(databaseName)}` : quote(collection);
  try {
    await tailrace.capability(History)!.reaches({ source: { collection: collection ?? /^/ }, signal }, new Date(0));
    return ok('privileges', `This user may watch ${what}.`);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const fix = grant(server, ['read', databaseName]);
    const message = `This user may not watch ${what}, which takes find and changeStream.`;
    if (collection !== undefined) return problem('privileges', message, fix);
    return warning('privileges', message, `Name the collections that matter: tailrace doctor orders. Or: ${fix}`);
  }
}

async function reachFinding(
  tailrace: Tailrace,
  subscription: SubscriptionSummary,
  signal: AbortSignal,
): Promise<Finding> {
  const { id, collection, time } = subscription;
  // The stored time is in whole seconds, and the position may lie later in the second at which the oplog begins.
  const endOfSecond = new Date(time.getTime() + 1000);
  try {
    const reached = await tailrace.capability(History)!.reaches({ source: { collection }, signal }, endOfSecond);
    return positionFinding(subscription, reached);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return note('oplog', `The position of ${quote(id)} cannot be tried.`, 'Grant the right to watch, as said above.');
  }
}
