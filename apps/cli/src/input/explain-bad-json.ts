import { messageOf } from '@tailrace/core';
import { EXAMPLE_TIME } from './iso-time.js';

const STRING = /"(?:[^"\\]|\\.)*"/g;
const EXAMPLE = `'{"status": "open", "total": {"$gte": 100}}'`;
const AS_JSON = `Write it like ${EXAMPLE}.`;

/** Looked for outside strings, the most telling first. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^$/, `it is empty. ${AS_JSON}`],
  [/[“”‘’]/, `it has curly quotes. ${AS_JSON}`],
  [/^'.*'$/s, 'the shell has left its single quotes on. In cmd.exe, write "{\\"status\\": \\"open\\"}".'],
  [/\bObjectId\s*\(/, 'ObjectId(…) is shell syntax. Write {"$oid": "…"}.'],
  [/\b(ISO)?Date\s*\(/, `ISODate(…) and new Date(…) are shell syntax. Write {"$date": "${EXAMPLE_TIME}"}.`],
  [/\b(Number)?Long\s*\(/, 'NumberLong(…) is shell syntax. Write the bare integer, or {"$numberLong": "…"}.'],
  [/\b(NumberDecimal|Decimal128)\s*\(/, 'NumberDecimal(…) is shell syntax. Write {"$numberDecimal": "…"}.'],
  [/\bUUID\s*\(/, 'UUID(…) is shell syntax. Write {"$uuid": "…"}.'],
  [/[:[,]\s*\/.+\//, '/…/ is shell syntax. Write {"$regex": "…", "$options": "i"}.'],
  [/'/, `its strings need double quotes. ${AS_JSON}`],
  [/[{,]\s*[\p{L}_$][\p{L}\d_$.]*\s*:/u, `its keys need double quotes, which the shell may have removed. ${AS_JSON}`],
  [/,\s*[}\]]/, 'it has a comma before a closing bracket. Remove the comma.'],
];

/** Why `JSON.parse` refused the text, and how to write it. */
export function explainBadJson(text: string, error: unknown): string {
  const outsideStrings = text.replace(STRING, '""');
  return CAUSES.find(([sign]) => sign.test(outsideStrings))?.[1] ?? `${messageOf(error)}. ${AS_JSON}`;
}
