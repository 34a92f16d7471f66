const HOUR_MS = 3_600_000;

/** Whether a position has used up half of the oplog's window, or has under an hour left. */
export function isNearOplogEnd(lagMs: number, oplogLeftMs: number | undefined): boolean {
  return oplogLeftMs !== undefined && oplogLeftMs < Math.max(lagMs, HOUR_MS);
}
