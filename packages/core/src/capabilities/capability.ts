import { TailraceError } from '../errors/tailrace-error.js';

declare const offers: unique symbol;

/**
 * A typed key for looking up something that a layer offers. Keys are compared by name, so two copies of a package
 * agree.
 */
export interface Capability<T> {
  readonly name: string;
  /** The advice in the error that `requireCapability` throws when no layer offers it. */
  readonly advice: string | undefined;
  readonly [offers]?: T;
}

export interface Capable {
  /** Returns the capability from the outermost layer that offers it, or `undefined` if none does. */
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

/**
 * Makes a layer's `capability` function. It looks in the layer's own offers first, and then in the layer that it wraps.
 */
export function capabilities(own: readonly Offer[], inner?: Capable): Capable['capability'] {
  const byName = new Map(own.map(({ name, value }) => [name, value]));
  return <T>(key: Capability<T>) => (byName.get(key.name) as T | undefined) ?? inner?.capability(key);
}

/** Returns the capability, or throws `MISSING_CAPABILITY`. `user` names the feature that needs it, for the message. */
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
