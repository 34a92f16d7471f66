import { defineCapability, type Codec } from '@tailrace/core';
import type { Db } from 'mongodb';
import { bsonOf, type Bson } from './bson/library.js';
import { codecOf } from './change/codec.js';

/** For the mirror, whose target may be of another copy of the driver than its source. It asks by this name. */
export const Drivers = defineCapability<typeof driverOf>('tailrace.mongodb.drivers');

export function driverOf(db: Db): { codec: Codec; deserialize: Bson['deserialize'] } {
  const bson = bsonOf(db);
  return { codec: codecOf(bson), deserialize: bson.deserialize };
}
