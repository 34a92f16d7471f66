export interface Backoff {
  readonly min: number;
  readonly max: number;
}

/**
 * The wait in ms after failure number `attempt`. It doubles each time, and `random` (from 0 to 1) spreads it so that
 * processes which failed together do not come back together.
 */
export function backoffDelay(attempt: number, { min, max }: Backoff, random: number): number {
  const ceiling = Math.min(max, Math.max(min, 1) * 2 ** attempt);
  const floor = Math.max(min, ceiling / 2);
  return Math.round(floor + (ceiling - floor) * random);
}
