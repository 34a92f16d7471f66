import { quote, type Start } from '@tailrace/core';
import { EXAMPLE_TIME, parseIsoTime } from './iso-time.js';
import { usageError } from './usage-error.js';

/** Only the version mark that a position begins with. The source checks the rest. */
const POSITION = /^[a-z]+\d+\.\S+$/;
/** As `jq .position` prints it. */
const QUOTED = /^(["'])(.*)\1$/;

/** Reads `now`, `snapshot`, an ISO 8601 time or a position, as the value of `flag`. */
export function parseStart(flag: string, typed: string): Start {
  const text = typed.trim().replace(QUOTED, '$2');
  if (/^(now|snapshot)$/i.test(text)) return text.toLowerCase();
  if (POSITION.test(text)) return text;

  const refuse = (problem: string) =>
    usageError(
      `${flag} ${quote(text)} ${problem}. Give now, a time such as ${EXAMPLE_TIME}, a change's position or snapshot.`,
    );
  if (/^[+-]?\d+(\.\d+)?$/.test(text)) throw refuse('is a bare number, which could be a date, seconds or milliseconds');
  if (/^\d\d?[/.-]\d\d?[/.-]\d\d/.test(text)) throw refuse('does not say which is the day and which the month');
  const time = parseIsoTime(flag, text);
  if (!time) throw refuse('is neither an ISO 8601 time nor a position');
  return time;
}
