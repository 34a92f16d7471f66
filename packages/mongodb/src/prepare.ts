import { TailraceError, type FeedRequest, type Position } from '@tailrace/core';
import { AbortScope, invalidOption, messageOf, nearNames, quote } from '@tailrace/core/internal';
import type { Db } from 'mongodb';
import { checkContinuity } from './position/continuity.js';
import { compareTimes, keyAfter, keyBefore, timeOfKey, type Time } from './position/key.js';
import { keyOf } from './position/position.js';
import { keyOfToken } from './position/token.js';
import { readCatalog, readShardKey } from './server/catalog.js';
import { codeOf, transientError, troubleOf } from './server/failure.js';
import { historyLostBy } from './server/history-gone.js';
import { lossAt, probe, readNow } from './server/probe.js';
import { checkKeyBy } from './stream/partition.js';
import { warnOfReadPreference } from './stream/read-preference-warning.js';
import { checkPosition, missingOf, survey, type Survey } from './stream/survey.js';
import { majorityWatchOf, NO_MAJORITY } from './watchdog/majority.js';

/** `start: new Date()` should work from a host whose clock is a little ahead of the server's. */
const CLOCK_SLACK_SECONDS = 60;

/** Refuses all that can be known to be wrong, and turns the start into a position. */
export async function prepare(db: Db, request: FeedRequest): Promise<FeedRequest> {
  const found = await survey(db, request);
  const { selection, deployment, plan } = found;
  checkKeyBy(request, plan.images, await isInEveryShardKey(found, request));
  await namingLateMajority(db, request.signal, checkPlan(found, request.signal));
  const now = await readNow(db, selection, deployment, request.signal);
  const preparedAt = deployment.prefix + keyAfter(now);
  const start = await startOf(found, request, now, preparedAt);
  if (start !== preparedAt) await checkHistory(found, request, start);
  await warnOfMissing(found, request);
  warnOfReadPreference(db, request);
  return { ...request, images: plan.images, start, preparedAt };
}

async function checkHistory(found: Survey, { id, onHistoryLost, signal }: FeedRequest, position: Position) {
  const { db, selection, deployment } = found;
  const gone = await checkContinuity(found, { id, position, signal });
  if (onHistoryLost !== 'fail') return;
  const loss = gone ?? (await lossAt(db, selection, deployment, timeOfKey(keyOf(position)), signal));
  if (loss) throw historyLostBy(loss, id, position);
}

async function isInEveryShardKey(
  { db, selection, deployment }: Survey,
  { keyBy, signal }: FeedRequest,
): Promise<boolean> {
  if (keyBy === undefined || !deployment.sharded || !selection.names) return false;
  const keys = await Promise.all(selection.names.map((name) => readShardKey(db, name, signal)));
  return keys.every((paths) => paths.includes(keyBy));
}

async function checkPlan({ db, selection, collections, plan }: Survey, signal: AbortSignal): Promise<void> {
  const bare =
    Object.values(plan.stage).includes('required') && collections.find(({ hasImages }) => hasImages === false);
  if (bare) {
    throw new TailraceError(
      'IMAGES_MISSING',
      `Exact images are in use, by name or because 'auto' once chose them, and ${quote(bare.name)} keeps none. Run { collMod: ${quote(bare.name)}, ` +
        "changeStreamPreAndPostImages: { enabled: true } }, or subscribe with images: 'latest'.",
    );
  }
  try {
    await probe(db, selection, { ...plan, signal });
  } catch (cause) {
    const filtered = plan.filter.stages.length > 0 || plan.collation !== undefined;
    const unsendable = (cause as Error).name === 'BSONError' || (cause as Error).name === 'BSONVersionError';
    if (!filtered || troubleOf(cause) !== 'unknown' || (Number.isNaN(codeOf(cause)) && !unsendable)) throw cause;
    throw new TailraceError('INVALID_OPTIONS', `MongoDB refuses the filter: ${messageOf(cause)}`, { cause });
  }
}

/** A primary that has never had a majority since it started lets no stream open, and says only that time ran out. */
async function namingLateMajority(db: Db, signal: AbortSignal, opening: Promise<void>): Promise<void> {
  using waiting = new AbortScope(signal);
  let isLate = false;
  majorityWatchOf(db.client).listen((late) => (isLate = late), waiting.signal);
  try {
    await opening;
  } catch (error) {
    throw isLate && troubleOf(error) === 'transient' ? transientError(NO_MAJORITY) : error;
  }
}

async function startOf(
  found: Survey,
  { id, start, signal }: FeedRequest,
  now: Time,
  preparedAt: Position,
): Promise<Position> {
  if (start === 'now') return preparedAt;
  if (typeof start === 'string') {
    const key = keyOfToken(start);
    const position = key === undefined ? start : found.deployment.prefix + key;
    await checkPosition(found, id, position, signal);
    return position;
  }
  // Cluster time counts whole seconds, and zero means "unset" to the server.
  const time = { t: Math.max(1, Math.floor(start.getTime() / 1000)), i: 0 };
  if (time.t > found.deployment.seconds + CLOCK_SLACK_SECONDS) {
    const clock = new Date(found.deployment.seconds * 1000).toISOString();
    throw invalidOption('A start', `in the past (the server's clock says ${clock})`, start);
  }
  return compareTimes(time, now) > 0 ? preparedAt : found.deployment.prefix + keyBefore(time);
}

async function warnOfMissing(found: Survey, request: FeedRequest): Promise<void> {
  const { db, selection, collections } = found;
  const missing = missingOf(found);
  if (!selection.names && collections.length === 0) {
    request.notify({ type: 'collection-missing', collection: String(request.source.collection), nearNames: [] });
  }
  if (missing.length === 0) return;
  const names = (await readCatalog(db, undefined, request.signal)).map(({ name }) => name);
  for (const collection of missing) {
    request.notify({ type: 'collection-missing', collection, nearNames: nearNames(collection, names) });
  }
}
