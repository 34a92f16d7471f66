import { afterAll, beforeAll, expect, test } from 'vitest';
import { fleetScene } from '../support/fleet-scene.ts';

/** Nothing was lost or first seen out of its key's order, and every process that was asked to stop ended by itself. */
const SOUND = { broken: [], unclean: [] };

/** Runs consumer processes that share a store on the server that `startServer` gives. */
export function fleetSuite(startServer) {
  let server;
  beforeAll(async () => void (server = await startServer()));
  afterAll(() => server?.stop());

  test('take over the partitions of one that is killed', async () => {
    const fleet = await fleetScene(server.url);
    const [victim, ...others] = await fleet.start(3);
    const { at } = victim.events('call')[0];
    await fleet.waitFor('a stored position', () => victim.events('stored').some((stored) => stored.at > at));

    victim.program.kill('SIGKILL');

    await fleet.balanced(others);
    await fleet.flowing();
    expect(await fleet.finish(others)).toMatchObject(SOUND);
  });

  test('fence one that was frozen past its lease: it wakes to store nothing and begin no call, and joins again', async () => {
    const fleet = await fleetScene(server.url);
    const [sleeper, other] = await fleet.start(2);

    const frozenAt = await sleeper.freeze();
    await fleet.balanced([other]);
    await fleet.flowing();
    const takenFences = new Map(other.events('call').map(({ partition, fence }) => [partition, fence]));
    sleeper.program.kill('SIGCONT');

    await fleet.waitFor('its first call after waking', () => sleeper.events('call').at(-1).at > frozenAt);
    await fleet.balanced([sleeper, other]);
    await fleet.flowing();
    expect(await fleet.finish([sleeper, other])).toMatchObject(SOUND);
    const isStale = ({ at, partition, fence }) => at > frozenAt && !(fence > takenFences.get(partition));
    expect(sleeper.events('call').filter(isStale)).toEqual([]);
    expect(sleeper.events('stored').filter(isStale)).toEqual([]);
  });

  test('repeat nothing in a rolling restart', async () => {
    const fleet = await fleetScene(server.url);
    const running = await fleet.start(2);

    for (const old of running.slice()) {
      running.push(fleet.join());
      await fleet.balanced(running);
      expect(await old.stop()).toMatchObject({ code: 0, stderr: '' });
      running.shift();
      await fleet.flowing();
    }

    expect(await fleet.finish(running)).toEqual({ ...SOUND, repeats: 0 });
  });

  test('stop in an outage of the store, say why, and come back by themselves', async () => {
    const fleet = await fleetScene(server.url);
    const consumers = await fleet.start(2);

    fleet.proxy.refuse();
    fleet.proxy.cut();

    await fleet.waitFor('the leases to lapse', () => consumers.every((one) => one.status().state !== 'live'));
    const callsBefore = fleet.calls().length;
    const marker = fleet.round() + 20;
    await fleet.waitFor('more writes', () => fleet.round() > marker);
    expect(fleet.calls()).toHaveLength(callsBefore);
    for (const one of consumers) expect(one.status().reason).toMatch(/lease has lapsed.*store/);

    fleet.proxy.accept();

    await fleet.flowing();
    await fleet.balanced(consumers);
    expect(await fleet.finish(consumers)).toMatchObject(SOUND);
  });
}
