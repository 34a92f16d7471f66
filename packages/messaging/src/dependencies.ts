import type { SubscribeOptions } from '@tailrace/blocking';
import type { Notice, Observation, Subscription } from '@tailrace/core';
import type { Bson } from '@tailrace/mongodb';
import type { Host } from './options.js';
import type { Collections } from './storage/collections.js';
import type { Database } from './storage/database.js';
import type { ServerClock } from './storage/server-clock.js';

/** One signature in place of the overloads, which are there to infer the type of a user's documents. */
export type Subscribe = (options: SubscribeOptions) => Promise<Subscription>;

/** What the parts of one bus share. */
export interface Dependencies {
  readonly host: Omit<Host, 'subscribe'> & { readonly subscribe: Subscribe };
  readonly observation: Observation;
  readonly name: string;
  /** Tells this bus from any other that has its name. */
  readonly instance: string;
  readonly database: Database;
  readonly collections: Collections;
  readonly bson: Bson;
  readonly clock: ServerClock;
  /** Sends a notice to the log and to `onNotice`. */
  readonly report: (notice: Notice) => void;
}
