import type { Position } from '@tailrace/core';
import { MemoryAccount, type MemoryBudget } from '@tailrace/core/internal';
import { commonProjection, type LocalFilter } from '@tailrace/filter/internal';
import type { DecodedEvent } from '../change/event.js';
import type { Ask } from '../cursor/resumable-cursor.js';
import { SLICE } from '../cursor/server-cursor.js';
import type { SourceInfo } from '../server/source-info.js';
import { findLatest, type LatestImages } from './find-latest.js';
import { byCollection, REPLY_BYTES } from './read-after.js';

const MEMORY_SHARE = 1 / 8;
/** More than this at once would be no faster. */
const MOST_BYTES = 4 * 1024 * 1024;
/** Nothing is known of the documents' sizes at first. */
const FIRST_COUNT = 4;
const GROWTH = 8;
/** Each takes a connection. */
const COLLECTIONS_AT_ONCE = 4;

/** Some events in order, and a position at or after the last of them. */
export interface Events {
  readonly events: readonly DecodedEvent[];
  readonly end: Position;
}

/** The filters that need the document of this update. */
export type FiltersOf = (update: DecodedEvent) => readonly LocalFilter[];

/**
 * Adds their documents to one cursor's updates. One lookup follows another, so a later update never gets an older
 * document than an earlier one.
 */
export class BatchLookup {
  readonly #memory: MemoryBudget;
  readonly #ask: Ask;
  readonly #filtersOf: FiltersOf;
  /** How many updates the next lookup takes, judging by the sizes of the last documents. */
  #count = FIRST_COUNT;

  constructor(memory: MemoryBudget, ask: Ask, filtersOf: FiltersOf) {
    this.#memory = memory;
    this.#ask = ask;
    this.#filtersOf = filtersOf;
  }

  /** Yields the events in as many parts as their documents need. */
  withImages(info: SourceInfo, all: Events): Iterable<Events> | AsyncIterable<Events> {
    const needsImage = (event: DecodedEvent) =>
      event.fields.operationType === 'update' && this.#filtersOf(event).length > 0;
    const updates = all.events.filter(needsImage);
    return updates.length === 0 ? [all] : this.#parts(info, all, updates);
  }

  async *#parts(info: SourceInfo, { events, end }: Events, updates: DecodedEvent[]): AsyncGenerator<Events> {
    using account = new MemoryAccount(this.#memory, MEMORY_SHARE);
    for (let next = 0; updates.length > 0;) {
      const asked = updates.slice(0, this.#count);
      const images = await this.#ask((signal) => this.#find(info, asked, signal));
      if (!images) {
        this.#count = Math.ceil(asked.length / GROWTH);
        continue;
      }

      // Each update gets a copy, so many updates of one large document can be too much although the reply was not.
      const limit = Math.min(MOST_BYTES, account.limit);
      const part: DecodedEvent[] = [];
      let [count, bytes] = [0, 0];
      for (; next < events.length; next++) {
        const event = events[next]!;
        const image = images.get(event);
        if (event === updates[count]) {
          if (count === asked.length || (count > 0 && bytes + (image?.length ?? 0) > limit)) break;
          bytes += image?.length ?? 0;
          count++;
        }
        part.push(image === undefined ? event : event.withImage(image, info.bson));
      }
      images.clear();
      updates.splice(0, count);
      this.#count = Math.max(1, Math.min(SLICE, this.#count * GROWTH, Math.floor((count * limit) / (bytes + 1))));

      account.add(bytes);
      yield { events: part, end: updates.length > 0 ? info.deployment.prefix + part.at(-1)!.token : end };
      account.release(bytes);
    }
  }

  async #find(info: SourceInfo, updates: DecodedEvent[], signal: AbortSignal): Promise<LatestImages | undefined> {
    const images: LatestImages = new Map();
    let bytes = 0;
    for (const groups = byCollection(updates); groups.length > 0;) {
      if (bytes > REPLY_BYTES) return undefined;
      const finding = groups.splice(0, COLLECTIONS_AT_ONCE).map((ofCollection) => {
        const keyPaths = new Set(ofCollection.flatMap(({ fields }) => Object.keys(fields.documentKey)));
        const projection = commonProjection(this.#filtersOf(ofCollection[0]!), [...keyPaths]);
        return findLatest(info, ofCollection, projection, signal);
      });
      for (const found of await Promise.all(finding)) {
        if (!found) return undefined;
        for (const [update, image] of found) {
          images.set(update, image);
          bytes += image?.length ?? 0;
        }
      }
    }
    return images;
  }
}
