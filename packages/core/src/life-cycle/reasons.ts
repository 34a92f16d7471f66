// Sentences that the status and the log share.
import type { ChangeRef } from '../contracts/change.js';
import type { Takeovers } from '../contracts/notice.js';
import type { WaitCause } from '../delivery/work.js';
import { describeChange } from '../errors/describe.js';

const WAITED_FOR: Partial<Record<string, string>> = {
  handler: 'the handler',
  retry: 'a retry',
  'retry-when': 'retry.when',
  hook: 'onGap or onSnapshot',
  schema: 'the schema',
  ack: 'an acknowledgement',
  window: 'its oldest change',
  subscriber: 'something to subscribe to changes$',
  store: 'the store',
  'timed-out': 'a call that has timed out',
};

export function describeWait(
  wait: { cause: WaitCause; since: Date; change?: ChangeRef | undefined },
  now: number,
): string {
  const seconds = Math.round((now - wait.since.getTime()) / 1000);
  const subject = wait.change ? `, at ${describeChange(wait.change)}` : '';
  return `A partition has waited ${seconds} s for ${WAITED_FOR[wait.cause] ?? wait.cause}${subject}`;
}

export function describeTakeovers({
  count,
  position,
  time,
  partition = 0,
}: Takeovers & { partition?: number }): string {
  return (
    `Partition ${partition} has been taken over ${count} times with no progress. A change soon after ` +
    `${time.toISOString()} may be ending the process or blocking its event loop. Mend the handler, or reset past it. ` +
    `The position is ${position.length > 500 ? 'in describe()' : position}`
  );
}
