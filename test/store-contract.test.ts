import { memoryStore } from '@tailrace/core';
import { mongoStore } from '@tailrace/store-mongodb';
import { uniqueName } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { inject } from 'vitest';
import { conforms, twice } from './suites/store-contract.ts';

conforms('memoryStore', () => memoryStore());

conforms('mongoStore', (defer) => {
  const name = uniqueName('test');
  const clients = twice(() => new MongoClient(inject('mongoUrl')));
  defer(() => Promise.all(clients.map((client) => client.close())));
  defer(() => clients[0].db(name).dropDatabase());
  return clients.map((client) => mongoStore(client.db(name)));
});
