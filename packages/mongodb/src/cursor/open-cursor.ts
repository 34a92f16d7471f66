import type { MemoryBudget } from '@tailrace/core/internal';
import type { Time } from '../position/token.js';
import type { SourceInfo } from '../server/source-info.js';
import { CommandCursor } from './command-cursor.js';
import { withSplitStage, type ServerCursor, type StreamQuery } from './server-cursor.js';

export interface Opening {
  readonly from: Time;
  /** Whether the server must split a change that is too large for a reply. */
  readonly splitsEvents: boolean;
  readonly memory: MemoryBudget;
}

/** Opens a server cursor on the selection's target. */
export function openCursor(
  info: SourceInfo,
  query: StreamQuery,
  { from, splitsEvents, memory }: Opening,
): ServerCursor {
  return new CommandCursor(info, splitsEvents ? withSplitStage(info.db, query) : query, from, memory);
}
