import { sqlStateOf } from './translate-error.js';

/** A serialization failure, a deadlock, too many connections, a shutdown, a lost connection but for a protocol violation. */
const TRANSIENT = /^(40001|40P01|53300|57P0[123]|0800.)$/;

/** A code such as ECONNRESET cannot tell the loss of this connection from a handler's failed call to something else. */
const losses = new WeakSet<object>();

export function markAsLoss(error: unknown): void {
  if (typeof error === 'object' && error !== null) losses.add(error);
}

/** Also looks into what a handler has wrapped. */
export function isTransient(error: unknown): boolean {
  const seen = new Set<unknown>();
  for (let link = error; typeof link === 'object' && link !== null && !seen.has(link); link = (link as Error).cause) {
    seen.add(link);
    if (losses.has(link) || TRANSIENT.test(sqlStateOf(link))) return true;
  }
  return false;
}
