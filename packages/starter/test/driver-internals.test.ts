import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { currentTopologyOf, forceClose } from '../src/driver-internals/topology.ts';

async function connected(driver) {
  const { MongoClient } = await import(driver);
  const client = new MongoClient(inject('mongoUrl'));
  onTestFinished(() => client.close());
  const descriptions = [];
  client.on('topologyDescriptionChanged', ({ newDescription }) => descriptions.push(newDescription));
  await client.db('admin').command({ ping: 1 });
  return { client, descriptions };
}

describe.for(['mongodb', 'mongodb-oldest'])('a client of %s', (driver) => {
  test('has the topology description that it last emitted, until it is closed', async () => {
    const { client, descriptions } = await connected(driver);
    expect(descriptions).not.toEqual([]);
    expect(currentTopologyOf(client)).toBe(descriptions.at(-1));
    await client.close();
    expect(currentTopologyOf(client)).toBeUndefined();
  });

  test('closes its topology and its pools when forced to', async () => {
    const { client } = await connected(driver);
    const closed = [];
    for (const event of ['connectionPoolClosed', 'topologyClosed']) client.on(event, () => closed.push(event));
    forceClose(client);
    expect(closed).toEqual(['connectionPoolClosed', 'topologyClosed']);
  });
});

test('the newest driver also closes the connections that are in use', async () => {
  const { client } = await connected('mongodb');
  const closeCheckedOut = vi.spyOn(client.topology, 'closeCheckedOutConnections');
  forceClose(client);
  expect(closeCheckedOut).toHaveBeenCalledOnce();
});
