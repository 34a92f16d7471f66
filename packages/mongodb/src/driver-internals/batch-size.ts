// The driver's `batchSize()` throws once a cursor has begun, but each `getMore` reads the size from `cursorOptions` anew.
// The cursor of `runCursorCommand` has a public setter, but an abort does not end its commands.

import type { AbstractCursor } from 'mongodb';

export function setNextBatchSize(cursor: AbstractCursor, batchSize: number): void {
  (cursor as unknown as { cursorOptions: { batchSize?: number } }).cursorOptions.batchSize = batchSize;
}
