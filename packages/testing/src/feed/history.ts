import { randomBytes } from 'node:crypto';
import type { Document, Position, UpdateDescription } from '@tailrace/core';
import { Wakeup } from '@tailrace/core/internal';
import { prefixOf, tokenAt, type Token } from './position.js';

export interface Namespace {
  readonly database: string;
  readonly collection: string;
}

export interface Write extends Namespace {
  readonly type: 'insert' | 'update' | 'replace' | 'delete';
  readonly id: unknown;
  readonly before?: Document;
  readonly after?: Document;
  readonly update?: UpdateDescription;
  /** Returns the document as it is now. */
  readonly lookUp: () => Document | undefined;
}

export type Event = Write | (Namespace & { readonly type: 'drop' });
export type Entry = Event & { readonly token: Token };

/** The memory feed's oplog: every event in commit order, and a clock that never goes back. */
export class History {
  readonly prefix = prefixOf(randomBytes(4).toString('hex'));
  /** The name of the feed's own database. */
  readonly home: string;
  /** Woken whenever `now` moves. */
  readonly moved = new Wakeup();
  #entries: Entry[] = [];
  #ms = Date.now();
  #count = 1;
  #lostBefore: Token = '';

  constructor(home: string) {
    this.home = home;
  }

  get now(): Token {
    return tokenAt(this.#ms, this.#count);
  }

  positionOf(token: Token): Position {
    return this.prefix + token;
  }

  /** Advances the clock without an event, as an idle server does. */
  tick(): Token {
    // A test may set the clock back.
    this.#ms = Math.max(this.#ms, Date.now());
    this.#count++;
    this.moved.wake();
    return this.now;
  }

  append(event: Event): void {
    this.#entries.push({ ...event, token: this.tick() });
  }

  lose(): void {
    this.#entries = [];
    this.#lostBefore = this.tick();
  }

  /** Whether every event after the token is still here. */
  reaches(token: Token): boolean {
    return token >= this.#lostBefore;
  }

  after(token: Token, most = Infinity): Entry[] {
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#entries[middle]!.token > token) high = middle;
      else low = middle + 1;
    }
    return this.#entries.slice(low, low + most);
  }
}
