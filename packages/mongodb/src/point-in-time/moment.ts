import type { Moment } from '@tailrace/core';
import type { Time } from '../position/token.js';

const DIGITS = 19;
/** The server keeps an increment below 2^31, so the seconds have 32 of the 63 bits. */
const INCREMENT_BITS = 31n;

/** A cluster time, such as a BSON `Timestamp`, in the form that `PointInTimeReads` uses. */
export function momentOfTime({ t, i }: Time): Moment {
  return String((BigInt(t) << INCREMENT_BITS) + BigInt(i)).padStart(DIGITS, '0');
}

export function timeOfMoment(moment: Moment): Time {
  const number = BigInt(moment);
  return { t: Number(number >> INCREMENT_BITS), i: Number(BigInt.asUintN(Number(INCREMENT_BITS), number)) };
}
