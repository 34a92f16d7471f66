// Reads a cursor that has one member. The server applies that member's own pipeline, and no queue stands between them.

import type { Definition, FeedItem, Position, ResumePoint } from '@tailrace/core';
import { AbortScope, onAbort } from '@tailrace/core/internal';
import { ResumableCursor } from '../cursor/resumable-cursor.js';
import { historyLost } from '../server/failure.js';
import type { FeedCursors } from '../sharing/feed-cursors.js';
import { interestOf } from '../sharing/interest.js';
import type { OwnReading } from '../sharing/membership.js';
import type { MemberOutput } from './member-output.js';
import type { Plan } from './plan.js';
import type { Planner } from './planner.js';
import { sampleCursor } from './source-wait.js';
import { UndecidedEvent } from './undecided.js';

export interface LoneMember {
  readonly cursors: FeedCursors;
  readonly definition: Definition;
  readonly resumePoint: ResumePoint;
  readonly output: MemberOutput;
  readonly trusted: readonly Position[];
  readonly planner: Planner;
  /** Asked after each batch of events. */
  mayShareAgain(): boolean;
}

/** It ends when the signal is aborted, or when the member should plan again. `own` is set if the member is in a group. */
export async function* readAlone(member: LoneMember, signal: AbortSignal, own?: OwnReading): AsyncGenerator<FeedItem> {
  const { cursors, definition, output, planner, trusted } = member;
  const { id } = definition;
  const { memory } = cursors;
  let openings = 0;
  const describe = async (signal: AbortSignal) => {
    const info = await (openings++ === 0 ? planner.reuse(signal) : planner.refresh(signal));
    // The member must not be moved to a shared cursor under a plan that no longer holds.
    if (own && interestOf(definition, info)?.key !== own.membership.interest.key) own.membership.end();
    return info;
  };
  using reading = new AbortScope(signal);
  const cursor = new ResumableCursor<Plan>(
    cursors.watchdog,
    { id, start: output.position, memory, trusted: () => trusted, lastEvent: output.lastEvent, describe },
    { signal: reading.signal, notify: output.notify },
  );
  using _ = sampleCursor(cursor, () => output.position, reading.signal, output.wait.observe);
  // This listener runs before the cursor's own, which begins the close.
  onAbort(reading.signal, () =>
    cursors.closing(
      Promise.resolve().then(() => cursor.closed()),
      member,
    ),
  );

  for await (const message of cursor.read()) {
    if (signal.aborted) return;
    switch (message.kind) {
      case 'opened':
        output.opened();
        break;
      case 'history-lost':
        if (definition.onHistoryLost === 'fail') throw historyLost(message.error, id, output.position);
        // Changes that were written after `subscribe` resolved must still arrive, as long as the oplog has them.
        cursor.skipLostHistory(member.resumePoint.preparedAt);
        break;
      case 'skipped':
        own?.moved(message.position, false);
        yield output.skipTo(message.position);
        break;
      case 'events': {
        const { info, isIdle } = message;
        const onMove = (position: Position) => {
          cursor.advance(position);
          own?.moved(position, isIdle);
        };
        try {
          const isOutdated = yield* output.pass(info, message, { ask: cursor.ask, signal, onMove });
          if (isOutdated) own?.membership.end();
          if (isOutdated || signal.aborted || member.mayShareAgain()) return;
        } catch (error) {
          if (error instanceof UndecidedEvent) throw error;
          cursor.failed(error);
        }
      }
    }
  }
}
