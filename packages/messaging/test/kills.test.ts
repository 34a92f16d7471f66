import { startProgram, startReplicaSet, until } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { services } from '../../../test/support/buses.ts';
import { range } from '../../../test/support/scene.ts';

const LONG = { timeout: 90_000 };

function spawn(file, url, name) {
  const program = startProgram(new URL(`support/${file}.js`, import.meta.url), {
    args: [JSON.stringify({ url, name })],
  });
  onTestFinished(() => program[Symbol.asyncDispose]());
  const parsed = [];
  function events(wanted) {
    for (const line of program.lines.slice(parsed.length)) parsed.push(JSON.parse(line));
    return parsed.filter(({ type }) => type === wanted);
  }
  const owns = (role) => events('assigned').findLast(({ id }) => id.includes(role))?.owns;
  return { name, program, events, hasShare: () => owns('/group/') === 2 && owns('/answer') === 2 };
}

async function primaryOf(server) {
  await using client = new MongoClient(server.url());
  const { me } = await client.db().command({ hello: 1 });
  return server.nodes.find(({ port }) => me.endsWith(`:${port}`));
}

test(
  'through kills during elections, no message is lost, keys keep their order, and each request settles once',
  { timeout: 400_000 },
  async () => {
    const server = await startReplicaSet({ members: 3 });
    onTestFinished(() => server.stop());
    const { url, join, stored } = await services(server.url());
    const workers = ['w0', 'w1'].map((name) => spawn('worker', url, name));
    const shared = () => until(() => workers.slice(-2).every(({ hasShare }) => hasShare()), LONG);
    await shared();
    const [client, doomed] = ['client', 'doomed'].map((name) => spawn('client', url, name));
    async function progress(...clients) {
      const counts = () => clients.flatMap(({ events }) => [events('published').length, events('settled').length]);
      const before = counts();
      const message = () => `progress. ${[...workers, ...clients].map(({ program }) => program.stderr).join('\n')}`;
      await until(() => counts().every((count, index) => count > before[index] + 50), { ...LONG, message });
    }
    await progress(client, doomed);

    for (const round of range(2)) {
      const victim = workers[round];
      client.program.send(victim.name);
      await until(() => victim.events('holding').length > 0, LONG);
      // The victim goes on storing positions, and none may pass the requests that it holds.
      const saves = () => victim.events('checkpoint-saved').filter(({ id }) => id.includes('/group/')).length;
      const before = saves();
      await until(() => saves() > before + 4, LONG);
      const primary = await primaryOf(server);
      await primary.kill();
      victim.program.kill();
      doomed.program.kill();
      await progress(client);
      await primary.restart();
      workers.push(spawn('worker', url, `w${workers.length}`));
      await shared();
      await progress(client);
    }
    client.program.send('stop');
    expect({ ...(await client.program.exited), stderr: client.program.stderr }).toMatchObject({ code: 0, stderr: '' });

    const settled = client.events('settled').toSorted((a, b) => a.n - b.n);
    expect(settled).toEqual(client.events('asked').map(({ n }) => ({ type: 'settled', n, answer: n * 2 })));

    // A killed publisher may have written a few messages more than it has reported.
    const kept = await stored.find({ kind: 'message' }).sort({ _id: 1 }).toArray();
    const handled = () => workers.flatMap(({ events }) => events('handled')).toSorted((a, b) => a.at - b.at);
    await until(() => new Set(handled().map(({ key, n }) => `${key} ${n}`)).size === kept.length, LONG);
    const published = new Map(
      [client, doomed].flatMap(({ events }) => events('published').map(({ key, upTo }) => [key, upTo])),
    );
    expect(published.size).toBe(8);
    for (const [key, upTo] of published) {
      const written = kept.filter((each) => each.key === key).map(({ payload }) => payload);
      expect(written).toEqual(range(Math.max(written.length, upTo + 1)));
      const calls = handled()
        .filter((each) => each.key === key)
        .map(({ n }) => n);
      expect([...new Set(calls)]).toEqual(written);
      // A takeover goes back to the stored position, and no call skips ahead.
      expect(calls.filter((n, index) => n > (calls[index - 1] ?? -1) + 1)).toEqual([]);
    }

    const observer = await join({ name: 'observer' });
    await until(async () => (await observer.peers()).map(({ name }) => name).join() === 'observer,w2,w3', LONG);
  },
);
