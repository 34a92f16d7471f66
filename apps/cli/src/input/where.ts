import { quote, type Document } from '@tailrace/core';
import { parseExactJson } from './exact-json.js';
import { fromExtendedJson, isPlainObject } from './extended-json.js';
import { usageError } from './usage-error.js';

/** Reads a query that is written as JSON or Extended JSON. */
export function parseWhere(text: string): Document {
  const where = fromExtendedJson('--where', parseExactJson('--where', text.trim()));
  if (isPlainObject(where)) return where;
  throw usageError(`--where must be an object, such as '{"status": "open"}', but is ${quote(text)}.`);
}
