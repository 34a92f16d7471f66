// Each test pins something that src/driver-internals relies on and that the driver does not document.

import { uniqueName } from '@tailrace/test-rig';
import * as newest from 'mongodb';
import * as oldest from 'mongodb-oldest';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { databaseOf } from '../src/driver-internals/database-of.js';
import { namesIndex } from '../src/driver-internals/duplicate-key-message.js';

describe.for([
  ['the newest driver', newest],
  ['the oldest driver', oldest],
])('%s', ([, { MongoClient }]) => {
  function open() {
    const client = new MongoClient(inject('mongoUrl'));
    onTestFinished(() => client.close());
    return { client, rows: client.db(uniqueName('internals')).collection('rows') };
  }

  test('leads from a collection to its database and its client', () => {
    const { client, rows } = open();
    expect(databaseOf(rows).databaseName).toBe(rows.dbName);
    expect(databaseOf(rows).client).toBe(client);
  });

  test('names the index in the message of a duplicate key in a bulk write', async () => {
    const { rows } = open();
    await rows.createIndex({ email: 1 }, { name: 'by_email', unique: true });
    const insert = (_id) => ({ insertOne: { document: { _id, email: 'a' } } });
    const { writeErrors } = await rows.bulkWrite([insert(1), insert(2)]).catch((error) => error);
    const [{ errmsg }] = [writeErrors].flat();
    expect(['by_email', 'by', '_id_'].map((name) => namesIndex(errmsg, name))).toEqual([true, false, false]);
  });
});
