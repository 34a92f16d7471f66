import { onAbort, tickTowards, type AbortScope } from '@tailrace/core';
import type { Key } from '../position/key.js';
import { readDeployment } from '../server/deployment.js';
import { transientError } from '../server/failure.js';
import type { Survey } from '../stream/survey.js';
import { FRESH, judge, type Evidence } from './verdict.js';
import { silence } from './watchdog.js';

/** A router's token moves only when every shard has written, which an idle one does every 10 to 20 s. */
const LEAST_FROZEN_ON_ROUTER_MS = 30_000;

/** What a cursor shows of its replies. */
export interface Pulse {
  /** Rises with each event and each empty reply. */
  readonly beats: number;
  /** That of the last reply, if it was empty. */
  readonly token: Key | undefined;
  /** Nothing is being asked of the server, because the reader is behind. */
  readonly isPaused: boolean;
}

/** Aborts `cursor` with a transient error if it goes silent, or if its node has stopped replicating. */
export function watchCursor(
  pulse: Pulse,
  { db, deployment }: Survey,
  deadlineMs: () => number,
  cursor: AbortScope,
): void {
  const leastFrozenMs = deployment.sharded ? LEAST_FROZEN_ON_ROUTER_MS : 0;
  let watch = FRESH;
  let beats = 0;

  function hear(evidence: Evidence): void {
    const silentMs = deadlineMs();
    const [next, verdict] = judge(watch, evidence, { silentMs, frozenMs: Math.max(silentMs, leastFrozenMs) });
    watch = next;
    if (verdict === 'silent') cursor.abort(silence(silentMs));
    if (verdict === 'stuck')
      cursor.abort(transientError("The cursor's node has stopped replicating, and the others have gone on"));
    if (verdict !== 'ask') return;
    const { token } = watch;
    readDeployment(db, cursor.signal).then(
      ({ commitPoint, lastWrite }) =>
        watch.token === token && hear({ type: 'committed', time: commitPoint ?? lastWrite }),
      // It is asked again. If the cursor shares the trouble, it says so itself.
      () => {},
    );
  }

  const stop = tickTowards(deadlineMs(), (ms) => {
    const hasReplied = pulse.beats !== beats;
    beats = pulse.beats;
    if (hasReplied) hear({ type: 'reply', token: pulse.token });
    if (!pulse.isPaused) hear({ type: 'waited', ms });
  });
  onAbort(cursor.signal, stop);
}
