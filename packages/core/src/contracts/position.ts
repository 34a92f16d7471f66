/** A place in a feed: opaque, versioned text that names its source. */
export type Position = string;

/** Where a subscription begins. The intersection keeps the keywords in an editor's suggestions. */
export type Start = 'now' | 'snapshot' | Date | (Position & {});
