import { TailraceError } from '../errors/tailrace-error.js';

declare const offers: unique symbol;

/** The key to something that a layer offers. Keys are equal by name, so two copies of a package agree. */
export interface Capability<T> {
  readonly name: string;
  /** What to add to a feed that lacks it. */
  readonly advice: string | undefined;
  readonly [offers]?: T;
}

export interface Capable {
  /** The outermost layer that offers it. Looks through every wrapper, from either model. */
  readonly capability: <T>(key: Capability<T>) => T | undefined;
}

export interface Offer {
  readonly name: string;
  readonly value: unknown;
}

export function defineCapability<T>(name: string, advice?: string): Capability<T> {
  return Object.freeze({ name, advice });
}

export function offer<T>(key: Capability<T>, value: NoInfer<T>): Offer {
  return { name: key.name, value };
}

/** The `capability` member of a layer: its own offers first, then those of the layer that it wraps. */
export function capabilities(own: readonly Offer[], inner?: Capable): Capable['capability'] {
  const byName = new Map(own.map(({ name, value }) => [name, value]));
  return <T>(key: Capability<T>) => (byName.get(key.name) as T | undefined) ?? inner?.capability(key);
}

/** Finds a capability that `user` cannot work without. */
export function requireCapability<T>(layer: Capable, key: Capability<T>, user: string): T {
  if (typeof (layer as Partial<Capable> | undefined)?.capability !== 'function') {
    throw new TailraceError('INVALID_OPTIONS', `${user} takes a feed, such as mongoFeed(db) from @tailrace/mongodb.`);
  }
  const found = layer.capability(key);
  if (found !== undefined) return found;
  const message = `${user} needs the capability "${key.name}", which no layer of this feed offers.`;
  throw new TailraceError('MISSING_CAPABILITY', key.advice === undefined ? message : `${message} ${key.advice}`);
}

export const ADD_A_SOURCE = 'Build the feed on mongoFeed(db) from @tailrace/mongodb.';
