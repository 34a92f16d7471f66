// Decides from the server's replies whether a cursor is healthy. It is pure: the caller passes in the elapsed time.
//
//   answering ──no reply for a whole deadline──▶ silent
//       └──empty replies, but one token, for long──▶ ask where the set is ──beyond it──▶ suspect
//   suspect ──the token moves──▶ answering
//       └──further replies with that token──▶ stuck
//
// Time counts only while a reply is wanted, so a slow handler never trips it.

import { compareTimes, timeOfKey, type Key, type Time } from '../position/key.js';

/**
 * A cursor is stuck after this many more replies with the same token. The first may have left the server before the
 * replica set moved on, and the second may have been requested by then.
 */
const REPLIES_TO_CONVICT = 3;

export interface Limits {
  readonly silentMs: number;
  readonly frozenMs: number;
}

export interface Watch {
  readonly silentMs: number;
  readonly frozenMs: number;
  /** The token of the last reply, if that reply was empty. */
  readonly token: Key | undefined;
  /** The number of replies since the replica set was found to be past the token. */
  readonly suspectFor: number | undefined;
}

export type Evidence =
  | { readonly type: 'waited'; readonly ms: number }
  | { readonly type: 'reply'; readonly token: Key | undefined }
  | { readonly type: 'committed'; readonly time: Time };

export type Verdict = 'wait' | 'ask' | 'silent' | 'stuck';

export const FRESH: Watch = { silentMs: 0, frozenMs: 0, token: undefined, suspectFor: undefined };

export function judge(watch: Watch, evidence: Evidence, limits: Limits): [Watch, Verdict] {
  const { token, suspectFor } = watch;
  switch (evidence.type) {
    case 'waited': {
      const next = { ...watch, silentMs: watch.silentMs + evidence.ms, frozenMs: watch.frozenMs + evidence.ms };
      if (next.silentMs >= limits.silentMs) return [next, 'silent'];
      const isFrozen = token !== undefined && suspectFor === undefined && next.frozenMs >= limits.frozenMs;
      return isFrozen ? [{ ...next, frozenMs: 0 }, 'ask'] : [next, 'wait'];
    }
    case 'reply': {
      if (evidence.token === undefined || evidence.token !== token)
        return [{ ...FRESH, token: evidence.token }, 'wait'];
      const next = { ...watch, silentMs: 0, suspectFor: suspectFor === undefined ? undefined : suspectFor + 1 };
      return [next, next.suspectFor === REPLIES_TO_CONVICT ? 'stuck' : 'wait'];
    }
    case 'committed': {
      const isBehind = token !== undefined && compareTimes(evidence.time, timeOfKey(token)) > 0;
      return [isBehind ? { ...watch, suspectFor: suspectFor ?? 0 } : watch, 'wait'];
    }
  }
}

/** Doubles the timeout for each attempt that made no progress. */
export function deadlineAfter(fruitlessTries: number, timeoutMs: number): number {
  return timeoutMs * 2 ** Math.min(fruitlessTries, 20);
}
