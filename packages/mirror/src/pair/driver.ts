import { defineCapability, type Codec } from '@tailrace/core';
import type { BSON, Db } from 'mongodb';

/** Makes the BSON values that one copy of the driver accepts. The source and the target may use different copies. */
export interface Driver {
  readonly codec: Codec;
  readonly deserialize: typeof BSON.deserialize;
}

/** Offered by `mongoFeed`. */
export const Drivers = defineCapability<(db: Db) => Driver>(
  'tailrace.mongodb.drivers',
  'Build the model on mongoFeed() from @tailrace/mongodb.',
);
