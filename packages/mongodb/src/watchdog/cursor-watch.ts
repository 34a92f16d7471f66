import { onAbort, setUnblockedTicks, type AbortScope } from '@tailrace/core/internal';
import type { Key } from '../position/key.js';
import { readDeployment } from '../server/deployment.js';
import { transientError } from '../server/failure.js';
import type { Survey } from '../stream/survey.js';
import { FRESH, judge, type Evidence } from './verdict.js';
import type { Patience } from './patience.js';
import { silence } from './watchdog.js';

/** What a cursor shows of its replies. */
export interface Pulse {
  /** Rises with each event and each empty reply. */
  readonly beats: number;
  /** That of the last reply, if it was empty. */
  readonly token: Key | undefined;
  /** Nothing is being asked of the server, because the reader is behind. */
  readonly isPaused: boolean;
}

/**
 * Aborts `cursor` with a transient error if it goes silent, or if its node has stopped replicating. Returns what tells how
 * long the server has lately taken over a reply.
 */
export function watchCursor(
  pulse: Pulse,
  { db, deployment }: Survey,
  patience: Patience,
  cursor: AbortScope,
): () => number {
  let watch = FRESH;
  let beats = 0;
  let lastReplyMs = 0;

  function hear(evidence: Evidence): void {
    const limits = patience.limits(deployment.sharded);
    const [next, verdict] = judge(watch, evidence, limits);
    watch = next;
    if (verdict === 'silent') cursor.abort(silence(limits.silentMs));
    if (verdict === 'stuck') {
      patience.stalled();
      cursor.abort(transientError('The cursor stands still, and the deployment has gone on'));
    }
    if (verdict !== 'ask') return;
    const { token } = watch;
    readDeployment(db, cursor.signal).then(
      ({ commitPoint, lastWrite }) =>
        watch.token === token && hear({ type: 'committed', time: commitPoint ?? lastWrite }),
      // It is asked again. If the cursor shares the trouble, it says so itself.
      () => {},
    );
  }

  const stop = setUnblockedTicks(patience.timeoutMs, (ms) => {
    const hasReplied = pulse.beats !== beats;
    beats = pulse.beats;
    if (hasReplied) {
      lastReplyMs = watch.silentMs;
      hear({ type: 'reply', token: pulse.token });
    }
    if (!pulse.isPaused && !cursor.signal.aborted) hear({ type: 'waited', ms });
  });
  onAbort(cursor.signal, stop);
  // The reader can have a reply before the next tick has seen it.
  return () => Math.max(lastReplyMs, watch.silentMs);
}
