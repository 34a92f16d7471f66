import type { HistoryWindow } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { messagingRoleOf } from '../operations/messaging.js';
import type { SubscriptionSummary } from '../operations/overview.js';
import { formatTime, shellWord, formatDuration } from '../output/format.js';
import { note, ok, problem, warning, type Finding } from './finding.js';
import { grant, isSharded, type Server } from './server.js';

const DAY_MS = 86_400_000;
const RESIZE = 'db.adminCommand({ replSetResizeOplog: 1, minRetentionHours: 72 }) on every member';

export function windowFinding(server: Server, window: HistoryWindow | undefined): Finding {
  const anyway = 'Each stored position is still tried.';
  if (isSharded(server)) {
    const fix = 'Run rs.printReplicationInfo() on each shard: the shortest window counts.';
    return note('oplog', `Each shard has its own oplog, whose length a router does not tell. ${anyway}`, fix);
  }
  if (!window) {
    const message = `The oplog's length cannot be read, which takes rights that delivery does not need. ${anyway}`;
    return note('oplog', message, grant(server, ['clusterMonitor', 'admin']));
  }
  const heldMs = window.newest.getTime() - window.oldest.getTime();
  const room =
    window.spareMs > 0 ? `has room for ${formatDuration(window.spareMs)} more at the rate so far` : 'is full';
  const message = `The oplog holds ${formatDuration(heldMs)}, and ${room}.`;
  if (heldMs + window.spareMs >= DAY_MS) return ok('oplog', message);
  return warning('oplog', `${message} An outage of a day would lose changes.`, `Run ${RESIZE}.`);
}

/** `reached` says whether the server can still open a stream at the subscription's oldest position. */
export function positionFinding(subscription: SubscriptionSummary, reached: boolean): Finding {
  const { id, time, lagMs, oplogLeftMs } = subscription;
  const place = `${quote(id)} is at ${formatTime(time)} (${formatDuration(lagMs)} ago)`;
  if (!reached) {
    const message = `${place}, and the oplog no longer reaches back that far.`;
    const retire = `If it is no longer in use, run \`tailrace forget ${shellWord(id)}\`.`;
    switch (messagingRoleOf(subscription)) {
      case 'group':
        return warning(
          'oplog',
          message,
          `Start the group, and do not reset it. It recovers the messages that are still kept. ${retire}`,
        );
      case 'answer':
        return note('oplog', message, `It goes on by itself when a process answers the topic again. ${retire}`);
      case undefined:
        return problem(
          'oplog',
          message,
          `Rebuild with \`tailrace reset ${shellWord(id)} --to snapshot\`, or accept the gap with --to now.`,
        );
    }
  }
  if (oplogLeftMs === undefined) return ok('oplog', `${place}, which the oplog still has.`);
  const message = `${place}, with about ${formatDuration(oplogLeftMs)} of oplog left.`;
  // Warn if the subscription has used up more than half of the oplog's window.
  if (oplogLeftMs >= lagMs) return ok('oplog', message);
  return warning('oplog', message, `Get it running and caught up. To gain time, run ${RESIZE}.`);
}
