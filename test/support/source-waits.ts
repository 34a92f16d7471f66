import { until } from '@tailrace/test-rig';

/** Waits until the subscription's status has this state, and a reason that matches. */
export const says = ({ subscription }, state, reason, timeout) =>
  until(() => subscription.status().state === state && (!reason || reason.test(subscription.status().reason)), {
    timeout,
    message: () => JSON.stringify(subscription.status()),
  });

/** The waits of one subscription, in order and without repeats. */
export function waitsOf({ notices }, id = 'job') {
  const waits = notices.filter((notice) => notice.id === id && notice.type.startsWith('source-wait'));
  return waits.map(({ cause = 'over' }) => cause).filter((cause, index, all) => cause !== all[index - 1]);
}
