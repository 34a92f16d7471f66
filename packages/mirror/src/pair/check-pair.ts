import { TailraceError } from '@tailrace/core';
import { readFacts, type Facts } from './facts.js';
import { objectionTo } from './objection.js';
import type { Pair } from './pair.js';
import { IDS } from './side.js';

/** Refuses a target that cannot be a copy. Gives what it has learnt of the source. */
export async function checkPair({ source, target }: Pair, signal?: AbortSignal): Promise<Facts> {
  const [ofSource, ofTarget] = await Promise.all([readFacts(source, signal), readFacts(target, signal)]);
  const objection = objectionTo(ofSource, ofTarget);
  if (objection) throw new TailraceError('INVALID_OPTIONS', `${target.label} ${objection}`);
  return ofSource;
}

/** A misspelt source looks like an empty one, and making the target equal to that would delete all of it. */
export async function refuseToEmpty({ source, target }: Pair, ofSource: Facts, signal?: AbortSignal): Promise<void> {
  if (ofSource.kind !== 'missing' || (await target.page(undefined, 1, IDS, signal)).size === 0) return;
  const problem = `${source.label} does not exist, so every document of the target would be deleted.`;
  throw new TailraceError('INVALID_OPTIONS', `${problem} Check the name, or create the source first.`);
}
