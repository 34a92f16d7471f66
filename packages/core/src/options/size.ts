import { invalidOption } from './check.js';

/** Bytes, or text such as `'256MB'` or `'1.5 GiB'`. */
export type Size = number | string;

const FORM = /^(\d+(?:\.\d+)?|\.\d+) ?(?:([kmg])(?:i?b|i)?|b|bytes?)$/;

/** Reads the option `name` as bytes. Every unit counts in steps of 1,024, as Node's own memory flags do. */
export function parseSize(name: string, value: unknown): number {
  const [, amount, unit] = (typeof value === 'string' && FORM.exec(value.trim().toLowerCase())) || [];
  const bytes = amount === undefined ? value : Number(amount) * 1024 ** (unit ? 'kmg'.indexOf(unit) + 1 : 0);
  if (typeof bytes === 'number' && bytes >= 0 && bytes <= Number.MAX_SAFE_INTEGER) return Math.round(bytes);
  throw invalidOption(name, 'a number of bytes or text with a unit, such as "256MB" (units: B, KB, MB, GB)', value);
}
