// Compiled by `react.test.ts`, and never run.
import { connect, type Json, type JsonValue, type Row, type Snapshot } from '@tailrace/live-query/client';
import type * as bson from 'mongodb';

type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type Holds<Claims extends true[]> = Claims;

interface Category {
  _id: bson.ObjectId;
  retiredAt?: Date | null;
  state: 'open' | 'closed';
  children: Category[];
  corner: [Date, number];
  extra: unknown;
}

export type Values = Holds<
  [
    Equal<Json<bson.ObjectId | bson.UUID | bson.Binary | bson.Decimal128 | bson.BSONRegExp>, string>,
    Equal<Json<Date | RegExp | bigint | Buffer | Uint8Array>, string>,
    Equal<Json<bson.Long>, number | string>,
    Equal<Json<bson.Int32 | bson.Double>, number>,
    Equal<Json<bson.Timestamp>, { readonly t: number; readonly i: number }>,
    Equal<Json<Category>['retiredAt'], string | null | undefined>,
    Equal<Json<Category>['state'], 'open' | 'closed'>,
    Equal<Json<Category>['children'][number]['children'][number]['_id'], string>,
    Equal<Json<Category>['corner'], readonly [string, number]>,
    Equal<Json<Category>['extra'], unknown>,
    Equal<Json<Json<Category>>['_id'], string>,
  ]
>;

const [typed] = connect<Category>('/categories', { lazy: true }).getSnapshot().rows;
const [parsed] = connect<Category>('/categories', { parse: (data) => JSON.parse(data) }).getSnapshot().rows;
const [untyped] = connect(new URL('http://127.0.0.1/'), { fetch }).getSnapshot().rows;

export type Rows = Holds<
  [
    Equal<NonNullable<typeof typed>['id'], string>,
    Equal<NonNullable<typeof parsed>['document'], Category>,
    Equal<NonNullable<typeof untyped>['document'][string], JsonValue>,
  ]
>;

/** A component that takes any snapshot can hand its documents on. */
export const documentsOf = <T>({ rows }: Snapshot<T>): T[] => rows.map(({ document }) => document);

const merged = connect<Category | { _id: number; name: string }>('/all').getSnapshot();
export const states = merged.rows
  .filter((row): row is Row<Json<Category>> => row.collection === 'categories')
  .map(({ document }) => document.state);

// @ts-expect-error A Date arrives as text.
typed?.document.retiredAt?.getTime();
// @ts-expect-error The documents are frozen.
typed?.document.children.pop();
// @ts-expect-error The client's durations are milliseconds.
connect('/categories', { timeout: '5s' });
