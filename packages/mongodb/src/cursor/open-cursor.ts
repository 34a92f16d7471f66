import type { MemoryBudget } from '@tailrace/core/internal';
import type { Time } from '../position/token.js';
import type { SourceInfo } from '../server/source-info.js';
import { CommandCursor } from './command-cursor.js';
import { MergedCursor } from './merged-cursor.js';
import { withSplitStage, type ServerCursor, type StreamQuery } from './server-cursor.js';

export interface Opening {
  readonly from: Time;
  /** Whether the server must split a change that is too large for a reply. */
  readonly splitsEvents: boolean;
  readonly memory: MemoryBudget;
}

/** Opens a server cursor on the selection's target, or one for each of its databases. */
export function openCursor(
  info: SourceInfo,
  query: StreamQuery,
  { from, splitsEvents, memory }: Opening,
): ServerCursor {
  const sent = splitsEvents ? withSplitStage(info.db, query) : query;
  const open = (stream: SourceInfo, at: Time) => new CommandCursor(stream, sent, at, memory);
  return info.selection.byDatabase ? new MergedCursor(info, from, open) : open(info, from);
}
