import type { CheckpointStore } from '@tailrace/core';
import { abortable, AbortScope, waitAtMost } from '@tailrace/core/internal';

export const CONNECT_MS = 5000;
/** Closing talks to the server, which may be gone. */
const CLOSE_MS = 1000;

export interface StoreConnection {
  readonly store: CheckpointStore;
  readonly close: () => Promise<unknown>;
}

export async function connectInTime<T>(connecting: Promise<T>): Promise<T> {
  using deadline = new AbortScope().abortAfter(CONNECT_MS, () => new Error(`no answer in ${CONNECT_MS / 1000} s`));
  return await abortable(connecting, deadline.signal);
}

export async function closeInTime({ close }: StoreConnection): Promise<void> {
  await waitAtMost(CLOSE_MS, close());
}
