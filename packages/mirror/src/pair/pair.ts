import { invalidOption, requireCapability, SourceDatabase, TailraceError } from '@tailrace/core';
import type { Collection, Db } from 'mongodb';
import type { Host, PairOptions, Target } from '../options.js';
import { databaseOf, Drivers } from './driver.js';
import { Side } from './side.js';

export interface Pair {
  readonly source: Side;
  readonly target: Side;
}

/** Checks the options, and asks no server. */
export function pairOf(owner: string, host: Host, { collection, to }: PairOptions): Pair {
  if (typeof (host as Partial<Host> | undefined)?.subscribe !== 'function') {
    throw new TailraceError('INVALID_OPTIONS', `${owner} takes what createTailrace() resolves to, and then options.`);
  }
  if (typeof collection !== 'string' || collection === '') {
    throw invalidOption('collection', 'the name of one collection', collection);
  }
  const driverOf = requireCapability(host, Drivers, owner);
  const db = requireCapability(host, SourceDatabase, owner).db as Db;
  const target = collectionOf(to, collection);
  return {
    source: new Side('source', db.collection(collection), driverOf(db)),
    target: new Side('target', target, driverOf(databaseOf(target))),
  };
}

function collectionOf(to: Target, name: string): Collection {
  const shape = (to ?? {}) as Partial<Collection & Db>;
  if (typeof shape.bulkWrite === 'function' && typeof databaseOf(to as Collection)?.command === 'function')
    return to as Collection;
  if (typeof shape.databaseName === 'string' && typeof shape.collection === 'function') return shape.collection(name);
  // Never the value itself: a client or a URL holds a password.
  const example = "client.db('backup').collection('orders')";
  throw new TailraceError('INVALID_OPTIONS', `to must be the driver's Collection or Db, such as ${example}.`);
}
