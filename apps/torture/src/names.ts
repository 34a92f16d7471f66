export const DATABASE = 'torture';
export const CONSUMERS = 3;
export const SUBSCRIPTIONS = ['log', 'counter', 'copy', 'parking', 'quiet'] as const;
/** Starts the keys that are written before the first snapshot, and never again. */
export const UNTOUCHED = 'kept-';
