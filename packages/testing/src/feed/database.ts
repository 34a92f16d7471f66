import { isRegExp } from 'node:util/types';
import { TailraceError, type Document } from '@tailrace/core';
import { invalidOption, quote } from '@tailrace/core/internal';
import { copy, hasFields } from '../values/copy.js';
import { newId } from '../values/new-id.js';
import { sortKey } from '../values/sort-key.js';
import { applyUpdate, type Update } from './apply-update.js';
import type { History, Write } from './history.js';

/**
 * The documents, and the writes that change them. A stored document is never mutated, so the history can refer to it
 * without a copy.
 */
export class Database {
  /** Each collection maps the sort key of an `_id` to its document. */
  readonly collections = new Map<string, Map<string, Document>>();
  readonly #name: string;
  readonly #history: History;

  constructor(name: string, history: History) {
    this.#name = name;
    this.#history = history;
  }

  insert(collection: string, document: object): unknown {
    const fields = checkDocument(document);
    const id: unknown = fields._id ?? newId();
    if (Array.isArray(id) || isRegExp(id)) throw invalidOption('_id', 'neither an array nor a RegExp', id);
    if (this.collections.get(checkName(collection))?.has(sortKey(id))) {
      const message = `${quote(collection)} has the _id ${quote(id)} already. Use replace(), or another _id.`;
      throw new TailraceError('INVALID_STATE', message);
    }
    if (!this.collections.has(collection)) this.collections.set(collection, new Map());
    this.#commit({ type: 'insert', collection, id, after: withId(id, fields) });
    return copy(id);
  }

  update(collection: string, id: unknown, operators: Update): void {
    const before = this.#find(collection, id);
    const result = applyUpdate(before, operators);
    if (result) this.#commit({ type: 'update', collection, id: before._id, before, ...result });
  }

  replace(collection: string, id: unknown, document: object): void {
    const before = this.#find(collection, id);
    const fields = checkDocument(document);
    if (sortKey(fields._id ?? id) !== sortKey(id)) throw invalidOption('_id', `left as ${quote(id)}`, fields._id);
    // A server compares the replacement as it was sent, so one without its `_id` always counts as a change.
    if (sortKey(fields) === sortKey(before)) return;
    const after = withId(before._id, fields);
    this.#commit({ type: 'replace', collection, id: before._id, before, after });
  }

  delete(collection: string, id: unknown): void {
    const before = this.#find(collection, id);
    this.#commit({ type: 'delete', collection, id: before._id, before });
  }

  drop(collection: string): void {
    // Earlier writes keep this map for their lookups, so empty it. A later collection of that name gets a new map.
    this.collections.get(checkName(collection))?.clear();
    this.collections.delete(collection);
    this.#history.append({ type: 'drop', database: this.#name, collection });
  }

  dropDatabase(): void {
    for (const collection of this.collections.keys()) this.drop(collection);
  }

  #find(collection: string, id: unknown): Document {
    const found = this.collections.get(checkName(collection))?.get(sortKey(copy(id)));
    if (found) return found;
    const message = `${quote(collection)} has no document with the _id ${quote(id)}. Insert it first.`;
    throw new TailraceError('INVALID_STATE', message);
  }

  #commit(write: Omit<Write, 'database' | 'lookUp'>): void {
    const documents = this.collections.get(write.collection)!;
    const key = sortKey(write.id);
    if (write.after) documents.set(key, write.after);
    else documents.delete(key);
    this.#history.append({ ...write, database: this.#name, lookUp: () => documents.get(key) });
  }
}

function withId(_id: unknown, { _id: _given, ...fields }: Document): Document {
  return { _id, ...fields };
}

function checkName(collection: unknown): string {
  if (typeof collection === 'string' && /^[^$]+$/.test(collection)) return collection;
  throw invalidOption('collection', 'a name without "$"', collection);
}

function checkDocument(document: unknown): Document {
  if (hasFields(document)) return copy(document);
  throw invalidOption('A document', 'one object', document);
}
