import type { Change, ChangesItem, Document, Position, UndecodableItem } from '@tailrace/core';
import { documentOf, elementsOf, embedded, type Element } from '@tailrace/core/internal';
import { BSON } from 'mongodb';
import { decode } from '../bson/decode.js';
import type { Bson } from '../bson/library.js';
import { eventIdsOfRows, rowKeyOf, type RowSource } from '../change/event-id.js';
import { buildChange, decodeLossily, type ServerEvent, type Shape } from '../change/event.js';
import { undecodable } from '../change/undecodable.js';
import { idOf } from './id.js';

/** What all rows of one collection have in common. */
export interface RowContext extends RowSource {
  /** Set if the pages have different versions. It names the scan, and takes the version's place in the event ids. */
  readonly scan?: string;
  readonly time: Date;
  readonly wraps: boolean;
  readonly bson: Bson;
}

/** Turns raw rows into items. `positionAfter` is called once for each row, in order. */
export function rowItems(
  context: RowContext,
  rows: readonly Buffer[],
  positionAfter: (index: number) => Position,
): (ChangesItem | UndecodableItem)[] {
  const { ns, version, wraps, bson } = context;
  const eventIdOf = eventIdsOfRows({ ...context, version: context.scan ?? version });
  const shape: Shape = { elementsOf: (bytes) => eventElements(context, bytes) };
  const items: (ChangesItem | UndecodableItem)[] = [];
  let changes: Change[] = [];
  const flush = () => {
    if (changes.length > 0) items.push({ kind: 'changes', changes, position: changes.at(-1)!.position });
    changes = [];
  };

  for (let index = 0; index < rows.length; index++) {
    const bytes = rows[index]!;
    const position = positionAfter(index);
    const eventId = eventIdOf(wraps ? rowKeyOf(bytes) : idOf(bytes));
    let row: Document;
    try {
      row = decode(bytes, bson);
    } catch (error) {
      const fields = decodeLossily(eventElements(context, bytes), bson);
      flush();
      items.push(undecodable('row', buildChange(bytes, fields, 'snapshot', position, version, eventId, shape), error));
      continue;
    }
    const documentKey = wraps ? row.documentKey : { _id: row._id };
    // Each row gets its own Date, since a handler can alter it.
    const wallTime = new Date(context.time.getTime());
    const fields = { ns, wallTime, documentKey, fullDocument: wraps ? row.fullDocument : row } as ServerEvent;
    changes.push(buildChange(bytes, fields, 'snapshot', position, version, eventId, shape));
  }
  flush();
  return items;
}

/** The row as the fields of a change event, for the codec. */
function eventElements({ ns, time, wraps }: RowContext, bytes: Buffer): Element[] {
  const own = elementsOf(bytes);
  const envelope = elementsOf(BSON.serialize({ ns, wallTime: time }));
  if (wraps) return [...envelope, ...own];
  const key = documentOf(own.filter(({ name }) => name === '_id'));
  return [...envelope, embedded('documentKey', key), embedded('fullDocument', bytes)];
}
