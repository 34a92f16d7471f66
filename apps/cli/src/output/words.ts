import type { Description } from '@tailrace/core';
import { escapeControls } from '@tailrace/core/internal';
import { grouped } from './progress-bar.js';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** In its two largest units. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const at = UNITS.findIndex(([, size]) => seconds >= size);
  if (at < 0) return '0s';
  const [[unit, size], next] = [UNITS[at]!, UNITS[at + 1]];
  const rest = next ? Math.floor((seconds % size) / next[1]) : 0;
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? ` ${rest}${next![0]}` : ''}`;
}

/** Positions count whole seconds. */
export const moment = (time: Date) => time.toISOString().replace(/\.\d+Z$/, 'Z');

export const counted = (count: number, noun: string) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

export const collectionText = (collection: Description['collection']) => [collection].flat().join(',');

/** For a command that is meant to be pasted. */
export function shellWord(text: string): string {
  if (/^[\w.:/@][\w.:/@-]*$/.test(text)) return text;
  if (escapeControls(text) === text) return `'${text.replaceAll("'", String.raw`'\''`)}'`;
  return `$'${escapeControls(text.replace(/['\\]/g, '\\$&'))}'`;
}
