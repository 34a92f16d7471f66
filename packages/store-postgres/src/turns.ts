import { TailraceError } from '@tailrace/core';
import type { PostgresPoolLike } from './pool.js';

interface Turns {
  free: number;
  readonly waiting: (() => void)[];
}

const turnsOfPools = new WeakMap<PostgresPoolLike, Turns>();

/** Transactions take turns at all but one of a pool's connections, so that a heartbeat never waits for a handler. */
export async function inTurn(pool: PostgresPoolLike, transaction: () => Promise<void>): Promise<void> {
  const turns = turnsOf(pool);
  if (turns.free > 0) turns.free--;
  else await new Promise<void>((resolve) => turns.waiting.push(resolve));
  try {
    await transaction();
  } finally {
    const next = turns.waiting.shift();
    if (next) next();
    else turns.free++;
  }
}

/** Refuses a pool that has no connection to spare. */
export function turnsOf(pool: PostgresPoolLike): Turns {
  const { max = Infinity } = (pool as { options?: { max?: number } }).options ?? {};
  if (max < 2) {
    const message =
      'transactional: true needs a pool of at least 2 connections, since one is kept free for heartbeats. ' +
      "Raise the pool's max, best to one more than the transactional partitions in this process.";
    throw Object.assign(new TailraceError('INVALID_OPTIONS', message), { permanent: true });
  }
  if (!turnsOfPools.has(pool)) turnsOfPools.set(pool, { free: max - 1, waiting: [] });
  return turnsOfPools.get(pool)!;
}
