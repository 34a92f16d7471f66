import type { Change, ChangeType, ExactBson } from '@tailrace/core';
import { escapeControls } from '@tailrace/core/internal';
import { toExtendedJson } from '@tailrace/mongodb';
import { membersOf } from './members.js';

/** A document of megabytes would push every other change off the screen. */
const LONGEST_DETAIL = 1000;
const TYPE_WIDTH = 'replace'.length;
const OBJECT_ID = /^\{"\$oid":"(\w{24})"\}$/;

const BOLD = 1;
const DIM = 2;
const COLOURS: Record<ChangeType, number> = {
  insert: 32,
  update: 33,
  replace: 36,
  delete: 31,
  leave: 35,
  snapshot: 34,
};

export function wantsColour(env: NodeJS.ProcessEnv): boolean {
  return !env.NO_COLOR && env.TERM !== 'dumb';
}

/** A change for people: its time, its type, its id, and the document or what changed. */
export function terminalLine(change: Change, bson: ExactBson, colour: boolean, withDatabase = false): string {
  const paint = (style: number, text: string) => (colour ? `\u001b[${style}m${text}\u001b[0m` : text);
  const id = membersOf(toExtendedJson(bson.documentKey)).get('_id') ?? 'null';
  const columns = [
    paint(DIM, change.time.toISOString()),
    withDatabase ? escapeControls(change.database ?? '') : '',
    paint(COLOURS[change.type], change.type.padEnd(TYPE_WIDTH)),
    paint(BOLD, escapeControls(id.replace(OBJECT_ID, '$1'))),
    escapeControls(shorten(detailOf(bson))),
  ];
  return columns.filter((column) => column !== '').join('  ');
}

function detailOf({ update, document, before }: ExactBson): string {
  if (update) return updateOf(update);
  if (document) return fieldsOf(document);
  return before ? `was ${fieldsOf(before)}` : '';
}

function fieldsOf(document: Uint8Array): string {
  const fields = [...membersOf(toExtendedJson(document))].filter(([name]) => name !== '_id');
  return `{${fields.map(([name, value]) => `${JSON.stringify(name)}: ${value}`).join(', ')}}`;
}

function updateOf(update: Uint8Array): string {
  const parts = membersOf(toExtendedJson(update));
  const removed = JSON.parse(parts.get('removedFields') ?? '[]') as string[];
  const truncated = JSON.parse(parts.get('truncatedArrays') ?? '[]') as { field: string; newSize: number }[];
  return [
    ...[...membersOf(parts.get('updatedFields') ?? '{}')].map(([path, value]) => `${path} = ${value}`),
    ...removed.map((path) => `${path} unset`),
    ...truncated.map(({ field, newSize }) => `${field} cut to ${newSize}`),
  ].join(', ');
}

function shorten(text: string): string {
  if (text.length <= LONGEST_DETAIL) return text;
  const kept = text.slice(0, LONGEST_DETAIL).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (${text.length - kept.length} more characters)`;
}
