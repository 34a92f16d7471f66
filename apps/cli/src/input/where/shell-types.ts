import { EXAMPLE_TIME } from '../iso-time.js';

export interface Call {
  readonly isNew: boolean;
  readonly values: () => unknown[];
  /** The call's argument as it was typed, without quotes, if it has exactly one. */
  readonly digits: string | undefined;
  /** What the shell would make of the call. */
  readonly evaluate: () => unknown;
}

interface ShellType {
  readonly example: string;
  /** Returns Extended JSON or a BSON value, or `undefined` if the arguments are wrong. */
  readonly read: (call: Call) => unknown;
}

const UUID = '3b241101-e2bb-4255-8caf-4136c566a962';
const ANY_UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const DAY = /^\d{4}-?\d\d-?\d\d$/;
const WITHOUT_ZONE = /^\d{4}-?\d\d-?\d\d[T ][\d:.]+$/;

const wrapped = (key: string) => (call: Call) => (call.digits === undefined ? undefined : { [key]: call.digits });
const constant = (call: Call) => (call.values().length === 0 ? call.evaluate() : undefined);
const legacyUuid = (call: Call) => (ANY_UUID.test(call.digits ?? '') ? call.evaluate() : undefined);

const binary = (base64: unknown, subType: unknown) =>
  typeof subType === 'number' ? { $binary: { base64, subType: subType.toString(16) } } : undefined;

function timestamp({ values }: Call): unknown {
  const [t, i] = values();
  return { $timestamp: i === undefined ? t : { t, i } };
}

function regExp({ values }: Call): unknown {
  const [pattern, options] = values();
  return { $regularExpression: { pattern, options } };
}

/**
 * As in the shell, a day without a time is UTC, and so is a time without a zone in `ISODate`. In `new Date` the shell
 * would use the host's zone, so such a time is passed on as it is, and refused.
 */
function date(call: Call, assumesUtc: boolean): unknown {
  const [value, ...more] = call.values();
  if (value === undefined) return call.evaluate();
  if (more.length > 0) return undefined;
  if (typeof value !== 'string') return { $date: value };
  if (DAY.test(value)) return { $date: `${value}T00:00:00Z` };
  return { $date: assumesUtc && WITHOUT_ZONE.test(value) ? `${value}Z` : value };
}

const TYPES: readonly (readonly [names: string, args: string, read: ShellType['read']])[] = [
  ['ObjectId ObjectID', "'65f1c0ffee0ddba11ad0beef'", wrapped('$oid')],
  ['UUID', `'${UUID}'`, wrapped('$uuid')],
  ['LegacyJavaUUID LegacyCSharpUUID LegacyPythonUUID', `'${UUID}'`, legacyUuid],
  ['NumberInt Int32', '42', wrapped('$numberInt')],
  ['NumberLong Long Int64', "'9007199254740993'", wrapped('$numberLong')],
  ['NumberDecimal Decimal128', "'19.99'", wrapped('$numberDecimal')],
  ['Double', '1.5', wrapped('$numberDouble')],
  ['ISODate', `'${EXAMPLE_TIME}'`, (call) => date(call, true)],
  // Without `new`, `Date()` gives the current time as text whatever its argument is, so that is refused.
  ['Date', `'${EXAMPLE_TIME}'`, (call) => (call.isNew ? date(call, false) : undefined)],
  ['Date.now MinKey MaxKey', '', constant],
  ['Timestamp', '{ t: 1740823200, i: 1 }', timestamp],
  ['RegExp', "'^a', 'i'", regExp],
  ['BinData', "0, 'AQI='", ({ values }) => binary(values()[1], values()[0])],
  ['Binary.createFromBase64', "'AQI=', 0", ({ values }) => binary(values()[0], values()[1] ?? 0)],
];

export const SHELL_TYPES = new Map<string, ShellType>(
  TYPES.flatMap(([names, args, read]) =>
    names.split(' ').map((name) => [name, { example: `${name === 'Date' ? 'new ' : ''}${name}(${args})`, read }]),
  ),
);
