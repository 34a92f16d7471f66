// The command accepts a bare resume token as a start, and shows its time before a reset. MongoDB does not document the
// layout of a token, and the driver has no way to read one.

/** A resume token's `_data`. It begins with the type byte 82, and then the seconds of its cluster time. */
export const TOKEN = /^82([\da-f]{8})[\da-f]{16,}$/i;

/** Returns `undefined` for text that is not a resume token. */
export function timeOfToken(text: string): Date | undefined {
  const seconds = TOKEN.exec(text)?.[1];
  return seconds === undefined ? undefined : new Date(Number.parseInt(seconds, 16) * 1000);
}
