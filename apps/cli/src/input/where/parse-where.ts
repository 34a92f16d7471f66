import type { Document } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { isJson, parseExactJson } from './exact-json.js';
import { fromExtendedJson, isPlainObject } from './extended-json.js';
import { checkSize } from './limits.js';
import { parseShellSyntax } from './shell-syntax.js';
import { readTextFile } from './text-file.js';
import { usageError } from '../usage.js';

const FLAG = '--where';

/** Reads a query that is written as JSON, Extended JSON or shell syntax, or `@` and a file that holds one. */
export function parseWhere(typed: string): Document {
  if (!typed.startsWith('@')) checkSize(FLAG, Buffer.byteLength(typed));
  const text = (typed.startsWith('@') ? readTextFile(FLAG, typed.slice(1)) : typed).trim();
  const where = fromExtendedJson(FLAG, (isJson(text) ? parseExactJson : parseShellSyntax)(FLAG, text));
  if (isPlainObject(where)) return where;
  throw usageError(`${FLAG} must be an object, such as '{"status": "open"}', but is ${quote(text)}.`);
}
