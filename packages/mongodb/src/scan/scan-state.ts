import { invalidOption } from '@tailrace/core/internal';
import { isId, type Id } from './id.js';

export type Direction = 'ascending' | 'descending';

/** How far each end of a scan has come. What is left lies strictly between them. */
export type Frontiers = Record<Direction, Id | undefined>;

/** Collections are scanned one after another, in the order of their names. */
export interface ScanState extends Frontiers {
  rows: number;
  /** The collection in hand. Empty before the first. */
  collection: string;
  /** Tells it from a later one of the same name. */
  uuid: string;
}

const FORM = /^(\d{1,15})\.([\w-]*)\.([0-9a-f]*)\.([\w-]*)\.([\w-]*)\.$/;

/** Returns the function that writes the states of one collection. The last dot shows that a state is whole. */
export function stateWriter({
  collection,
  uuid,
}: Pick<ScanState, 'collection' | 'uuid'>): (state: ScanState) => string {
  const middle = `.${Buffer.from(collection).toString('base64url')}.${uuid}.`;
  // Unlike a template, `toFixed` bypasses V8's cache of numbers' strings, which would keep each row's until it is old.
  return ({ rows, ascending = '', descending = '' }) => `${rows.toFixed(0)}${middle}${ascending}.${descending}.`;
}

export function parseState(text: string): ScanState {
  const [, rows, collection = '', uuid = '', ...ids] = FORM.exec(text) ?? [];
  if (rows === undefined || ids.some((id) => id !== '' && !isId(id))) {
    throw invalidOption("A position's scan", 'one that is not cut short or damaged', text);
  }
  const [ascending, descending] = ids.map((id) => id || undefined);
  return {
    rows: Number(rows),
    collection: Buffer.from(collection, 'base64url').toString(),
    uuid,
    ascending,
    descending,
  };
}

/** The collection's UUID, from a position that ends in a state. */
export function uuidAtEndOf(position: string): string {
  return position.split('.').at(-4) ?? '';
}

export function stateAtStartOf(collection: { name: string; uuid: string } | undefined, rows: number): ScanState {
  const { name = '', uuid = '' } = collection ?? {};
  return { rows, collection: name, uuid, ascending: undefined, descending: undefined };
}
