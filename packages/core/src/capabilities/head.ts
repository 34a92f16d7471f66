import type { FeedRequest } from '../contracts/feed.js';
import type { Position } from '../contracts/position.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** The newest end of a feed. */
export interface Head {
  /** The position just after all that is committed now. */
  read(request: FeedRequest): Promise<Position>;
  /** Whether a reader that has handled `position` has handled all that came before `head`. */
  reached(position: Position, head: Position): boolean;
}

export const Head = defineCapability<Head>('tailrace.head', ADD_A_SOURCE);
