import type { MemoryBudget } from '@tailrace/core/internal';
import type { Time } from '../position/token.js';
import type { SourceInfo } from '../server/source-info.js';
import { CommandCursor } from './command-cursor.js';
import { DriverCursor } from './driver-cursor.js';
import { withSplitStage, type ServerCursor, type StreamQuery } from './server-cursor.js';

export interface Opening {
  readonly from: Time;
  /** Whether the server must split a change that is too large for a reply. */
  readonly splitsEvents: boolean;
  readonly memory: MemoryBudget;
}

/** Opens a server cursor on the selection's target, in the way that suits the deployment. */
export function openCursor(info: SourceInfo, query: StreamQuery, { from, splitsEvents }: Opening): ServerCursor {
  const { db, deployment } = info;
  const split = withSplitStage(db, query);
  if (deployment.sharded && !db.client.options.loadBalanced) return new DriverCursor(info, split, from);
  return new CommandCursor(info, splitsEvents ? split : query, from);
}
