/** Below this many subscriptions, the work is too little to be worth putting off. */
const FEW = 20;
const PAUSE_MS_PER_SUBSCRIPTION = 0.2;
const REST_MS_PER_SUBSCRIPTION = 5;

/**
 * The least time between two announcements, and between two assignments. Each takes work for every subscription, and each
 * subscription that starts or stops asks for several. Without the pause, starting them all would take quadratic time.
 */
export function pauseMsOf(subscriptions: number, heartbeatMs: number): number {
  return subscriptions < FEW ? 0 : Math.min(subscriptions * PAUSE_MS_PER_SUBSCRIPTION, heartbeatMs);
}

/** How long that work may be skipped while nothing is known to have changed. Each time, it would delay some changes. */
export function restMsOf(subscriptions: number): number {
  return subscriptions < FEW ? 0 : subscriptions * REST_MS_PER_SUBSCRIPTION;
}
