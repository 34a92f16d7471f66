// What `serveEvents` tells this client beyond its events. It uses comments, because every other reader ignores them.

/** Says that the server will send `END_OF_STEP` on this connection. */
export const MARKS_STEPS = 'marks-steps';
/** Follows the last event of each update, when the rows and the total agree again. */
export const END_OF_STEP = 'end-of-step';

export const keepAliveComment = (intervalMs: number) => `keep-alive ${intervalMs}`;

export function keepAliveOf(comment: string): number | undefined {
  const digits = /^keep-alive (\d+)$/.exec(comment)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
