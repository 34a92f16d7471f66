import type { Change, FeedSource } from '@tailrace/core';
import { escapeControls } from '@tailrace/core/internal';

const DATABASES_SHOWN = 3;
const NAMES_SHOWN = 3;
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** Formats a duration in its two largest units, such as "2h 5m". */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const at = UNITS.findIndex(([, size]) => seconds >= size);
  if (at < 0) return '0s';
  const [[unit, size], next] = [UNITS[at]!, UNITS[at + 1]];
  const rest = next ? Math.floor((seconds % size) / next[1]) : 0;
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? ` ${rest}${next![0]}` : ''}`;
}

export const formatCount = (count: number) => Math.round(count).toLocaleString('en-US');

/** Formats a time in whole seconds, which is the precision of a position. */
export const formatTime = (time: Date) => time.toISOString().replace(/\.\d+Z$/, 'Z');

export const counted = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The first few names, and how many more there are. */
export function shortList(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` +${names.length - NAMES_SHOWN}` : '';
  return names.slice(0, NAMES_SHOWN).join(',') + more;
}

/** The collections, and their databases unless that is only the URL's. A long list of databases is cut short. */
export function sourceText({ database, collection }: FeedSource): string {
  const collections = [collection].flat().join(',');
  if (database === undefined) return collections;
  const databases = [database].flat();
  const more = databases.length > DATABASES_SHOWN ? ` +${databases.length - DATABASES_SHOWN}` : '';
  return `${collections} of ${databases.slice(0, DATABASES_SHOWN).join(',')}${more}`;
}

/** A change's collection, and its database unless that is `home`, the URL's. */
export function namespaceText({ database, collection }: Change, home: string): string {
  return sourceText({ collection, database: database === home ? undefined : database });
}

/** Quotes text for a shell, in a command that the user is meant to paste. */
export function shellWord(text: string): string {
  if (/^[\w.:/@][\w.:/@-]*$/.test(text)) return text;
  if (escapeControls(text) === text) return `'${text.replaceAll("'", String.raw`'\''`)}'`;
  return `$'${escapeControls(text.replace(/['\\]/g, '\\$&'))}'`;
}
