import type { SnapshotProgress } from '@tailrace/core';

/** Returns a function that adds the rows per second since its first call. */
export function progressMeter(): (rows: number, total: number) => SnapshotProgress {
  let first: { rows: number; at: number } | undefined;
  return (rows, total) => {
    const at = performance.now();
    first ??= { rows, at };
    const rate = at > first.at ? Math.round(((rows - first.rows) * 1000) / (at - first.at)) : 0;
    return { rows, total: Math.max(rows, total), rate };
  };
}
