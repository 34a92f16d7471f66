import { escapeCodeUnits, quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';

/** One kind of stored value. Fields that are not listed are kept, so that a later release may add some. */
export interface RecordFormat<T> {
  readonly version: number;
  readonly fields: { readonly [Name in keyof T]-?: (value: unknown) => boolean };
}

export const field = {
  text: (value: unknown) => typeof value === 'string' && value !== '',
  count: (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0,
  /**
   * Use this for a number that sizes a loop, an array or a wait, so that a damaged record cannot exhaust the process.
   */
  between: (least: number, most: number) => (value: unknown) =>
    Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
  /** Milliseconds since 1970 that a `Date` can hold. */
  time: (value: unknown) => Number.isInteger(value) && (value as number) >= 0 && (value as number) <= 8.64e15,
  list: (test: (value: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(test),
  object: (tests: Record<string, (value: unknown) => boolean>) => (value: unknown) =>
    typeof value === 'object' &&
    value !== null &&
    Object.entries(tests).every(([name, test]) => test((value as Record<string, unknown>)[name])),
  optional: (test: (value: unknown) => boolean) => (value: unknown) => value === undefined || test(value),
};

/** Writes JSON in ASCII only, so that every store keeps it unchanged, and its length is its size in bytes. */
export function serializeRecord<T extends object>(format: RecordFormat<T>, value: T): string {
  return escapeCodeUnits(JSON.stringify({ format: format.version, ...value }), /[\u007f-\uffff]/g);
}

/** For a key that can hold several kinds of value: picks the format by inspecting the value. */
export type FormatChoice<T> = (value: object) => RecordFormat<Pick<T, keyof T>>;

export function parseRecord<T>(key: string, choice: RecordFormat<T> | FormatChoice<T>, text: string): T {
  const { format: version, ...value } = parseObject(key, text);
  const format = typeof choice === 'function' ? choice(value) : choice;
  if (!field.count(version) || version === 0) throw corruptRecord(key, 'it has no format version');
  if ((version as number) > format.version) {
    throw new TailraceError(
      'CORRUPT_RECORD',
      `The stored record ${quote(key)} has the newer format ${quote(version)}, and this release reads up to ` +
        `${format.version}. It is left as it is. Upgrade Tailrace in this process.`,
      { cause: { newerFormat: version } },
    );
  }
  for (const [name, test] of Object.entries<(value: unknown) => boolean>(format.fields)) {
    if (!test(value[name])) throw corruptRecord(key, `its field "${name}" is ${quote(value[name])}`);
  }
  return value as T;
}

function parseObject(key: string, text: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw corruptRecord(key, 'it is cut short or is not JSON', cause);
  }
  if (typeof value !== 'object' || value === null) throw corruptRecord(key, 'it is not a JSON object');
  return value as Record<string, unknown>;
}

export function corruptRecord(key: string, problem: string, cause?: unknown): TailraceError {
  return new TailraceError(
    'CORRUPT_RECORD',
    `The stored record ${quote(key)} cannot be read: ${problem}. It is left as it is. Restore it from a backup, ` +
      'or give up its position with admin(id).forget().',
    { cause },
  );
}

export function isNewerFormat({ cause }: TailraceError): boolean {
  return typeof cause === 'object' && cause !== null && 'newerFormat' in cause;
}
