import { defineCapability, type Codec } from '@tailrace/core';
import type { Db } from 'mongodb';
import { bsonOf, type Bson } from './bson/library.js';
import { codecOf } from './change/codec.js';

/**
 * Gives the mirror a codec for its target, whose client may come from another copy of the driver than the source's. The
 * mirror looks this capability up by its name.
 */
export const Drivers = defineCapability<typeof driverOf>('tailrace.mongodb.drivers');

export function driverOf(db: Db): { codec: Codec; deserialize: Bson['deserialize'] } {
  const bson = bsonOf(db);
  return { codec: codecOf(bson), deserialize: bson.deserialize };
}
