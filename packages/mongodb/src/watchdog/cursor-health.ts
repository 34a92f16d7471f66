// Decides from the server's replies whether a cursor is healthy. It is pure: the caller passes in the elapsed time.
//
//   answering ──no reply for a whole deadline──▶ silent
//       └──empty replies, but one token, for long──▶ ask where the set is ──beyond it──▶ suspect
//   suspect ──the token moves──▶ answering
//       └──further replies with that token──▶ stuck
//
// Time counts only while a reply is wanted, so a slow handler never trips it.

import { compareTimes, timeOfToken, type Time, type Token } from '../position/token.js';

/**
 * A cursor is stuck after this many more replies with the same token. The first may have left the server before the
 * replica set moved on, and the second may have been requested by then.
 */
const REPLIES_UNTIL_STUCK = 3;

export interface Limits {
  readonly silentMs: number;
  readonly frozenMs: number;
}

export interface CursorHealth {
  readonly silentMs: number;
  readonly frozenMs: number;
  /** The token of the last reply, if that reply was empty. */
  readonly token: Token | undefined;
  /** The number of replies since the replica set was found to be past the token. */
  readonly suspectFor: number | undefined;
}

export type CursorObservation =
  | { readonly type: 'waited'; readonly ms: number }
  | { readonly type: 'reply'; readonly token: Token | undefined }
  | { readonly type: 'committed'; readonly time: Time };

export type WatchdogAction = 'wait' | 'ask' | 'silent' | 'stuck';

export const HEALTHY: CursorHealth = { silentMs: 0, frozenMs: 0, token: undefined, suspectFor: undefined };

export function nextHealth(
  health: CursorHealth,
  observation: CursorObservation,
  limits: Limits,
): [CursorHealth, WatchdogAction] {
  const { token, suspectFor } = health;
  switch (observation.type) {
    case 'waited': {
      const next = {
        ...health,
        silentMs: health.silentMs + observation.ms,
        frozenMs: health.frozenMs + observation.ms,
      };
      if (next.silentMs >= limits.silentMs) return [next, 'silent'];
      const isFrozen = token !== undefined && suspectFor === undefined && next.frozenMs >= limits.frozenMs;
      return isFrozen ? [{ ...next, frozenMs: 0 }, 'ask'] : [next, 'wait'];
    }
    case 'reply': {
      if (observation.token === undefined || observation.token !== token)
        return [{ ...HEALTHY, token: observation.token }, 'wait'];
      const next = { ...health, silentMs: 0, suspectFor: suspectFor === undefined ? undefined : suspectFor + 1 };
      return [next, next.suspectFor === REPLIES_UNTIL_STUCK ? 'stuck' : 'wait'];
    }
    case 'committed': {
      const isBehind = token !== undefined && compareTimes(observation.time, timeOfToken(token)) > 0;
      return [isBehind ? { ...health, suspectFor: suspectFor ?? 0 } : health, 'wait'];
    }
  }
}
