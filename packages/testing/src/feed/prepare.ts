import { isRegExp } from 'node:util/types';
import { TailraceError, type Definition, type Images, type Position, type Prepared } from '@tailrace/core';
import { invalidOption, quote } from '@tailrace/core/internal';
import { checkFilter } from '@tailrace/filter';
import { historyLost } from './failures.js';
import type { History } from './history.js';
import { keyAt, keyOf, type Key } from './position.js';
import { checkKeyBy } from './share.js';
import { View } from './view.js';

const CLOCK_SLACK_MS = 60_000;

/** Refuses what the real source would, and turns the start into a position. */
export function prepare(history: History, keepsImages: boolean, asked: Definition): Prepared {
  checkFilter(asked.filter, asked.images);
  if ([asked.start, asked.onHistoryLost, asked.onDrop].includes('snapshot')) {
    const message = "'snapshot' needs a layer that this feed lacks. Wrap it in catchUp() from @tailrace/catch-up.";
    throw new TailraceError('MISSING_CAPABILITY', message);
  }
  const start = startOf(history, asked);
  if (asked.onHistoryLost === 'fail' && !history.reaches(start)) throw historyLost(asked.id, start);
  const definition = { ...asked, images: imagesOf(keepsImages, asked) };
  const resumePoint = {
    position: history.positionOf(start),
    partition: { index: 0, count: asked.partitions },
    fence: 0,
    preparedAt: history.positionOf(history.now),
  };
  checkKeyBy(definition);
  // The constructor refuses a filter that needs a server.
  new View(definition, resumePoint);
  return { definition, resumePoint };
}

/** The token of a position. Throws `POSITION_MISMATCH` if the position is from another feed. */
export function ownKey(history: History, id: string, position: Position): Key {
  const key = keyOf(position);
  if (position.startsWith(history.prefix) && key <= history.now) return key;
  const message = `The position of ${quote(id)} is from another memory feed. Keep one feed for as long as its store.`;
  throw new TailraceError('POSITION_MISMATCH', message);
}

function startOf(history: History, { id, start }: Definition): Key {
  if (start === 'now') return history.now;
  if (typeof start === 'string') return ownKey(history, id, start);
  if (start.getTime() > Date.now() + CLOCK_SLACK_MS) throw invalidOption('A start', 'in the past', start);
  // A server counts whole seconds.
  const key = keyAt(Math.floor(start.getTime() / 1000) * 1000, 0);
  return key < history.now ? key : history.now;
}

function imagesOf(keepsImages: boolean, { images, source }: Definition): Images {
  if (images === 'auto') return keepsImages && !isRegExp(source.collection) ? 'exact' : 'latest';
  if (images !== 'exact' || keepsImages) return images;
  const message = 'Exact images are in use, and this feed keeps none. Make it with memoryFeed({ keepImages: true }).';
  throw new TailraceError('IMAGES_MISSING', message);
}
