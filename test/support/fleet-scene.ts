import { setTimeout as sleep } from 'node:timers/promises';
import { startProgram, startProxy, until } from '@tailrace/test-rig';
import { onTestFinished } from 'vitest';
import { range, scene } from './scene.ts';

const PARTITIONS = 4;
const KEYS = range(32);
const LEASE = { ttl: '2s', heartbeat: 200 };
const WRITE_EVERY_MS = 25;

/** Consumer processes that reach their store through a proxy, and a writer that updates every key, round after round. */
export async function fleetScene(storeServerUrl) {
  const { url, db, orders, insert } = await scene();
  await insert(...KEYS);
  const storeUrl = new URL(storeServerUrl);
  const proxy = await startProxy(Number(storeUrl.port));
  onTestFinished(() => proxy.stop());
  storeUrl.port = String(proxy.port);

  const settings = { url, storeUrl, name: db.databaseName, lease: LEASE, partitions: PARTITIONS };
  const everyone = [];
  let round = 0;
  let writing = true;
  let writer;

  async function write() {
    while (writing) {
      await orders.updateMany({}, { $set: { round: ++round } });
      await sleep(WRITE_EVERY_MS);
    }
  }

  async function stopWriting() {
    writing = false;
    await writer;
  }
  onTestFinished(stopWriting);

  const report = () => everyone.map((one) => `\n${JSON.stringify(one.status())} ${one.program.stderr}`).join('');
  const waitFor = (what, condition) => until(condition, { message: () => what + report() });
  const calls = () => everyone.flatMap((one) => one.events('call')).sort((a, b) => a.at - b.at);

  function join() {
    const consumer = startConsumer(settings);
    everyone.push(consumer);
    return consumer;
  }

  /** Resolves once these share the partitions evenly, and are all live. */
  function balanced(consumers) {
    return waitFor('an even share', () => {
      const statuses = consumers.map((one) => one.status());
      if (!statuses.every((status) => status?.state === 'live')) return false;
      const counts = statuses.map(({ owns }) => owns.length);
      const owned = statuses.flatMap(({ owns }) => owns).sort((a, b) => a - b);
      return owned.join() === range(PARTITIONS).join() && Math.max(...counts) - Math.min(...counts) <= 1;
    });
  }

  function handled(wanted) {
    return waitFor(`round ${wanted} of every key`, () => {
      const ofRound = everyone.flatMap((one) => one.events('call').filter((call) => call.round === wanted));
      return new Set(ofRound.map(({ key }) => key)).size === KEYS.length;
    });
  }

  /** Resolves once a round that is not yet written has been handled for every key. */
  const flowing = () => handled(round + 1);

  return {
    proxy,
    join,
    balanced,
    flowing,
    waitFor,
    calls,
    round: () => round,

    async start(count) {
      const consumers = range(count).map(join);
      await balanced(consumers);
      writer = write();
      await flowing();
      return consumers;
    },

    /** Ends the writes and the processes. `broken` has the keys whose rounds were not first seen as 1, 2, 3 and so on. */
    async finish(consumers) {
      await stopWriting();
      await handled(round);
      const exits = await Promise.all(consumers.map((one) => one.stop()));
      const all = calls();
      const broken = KEYS.map((key) => ({
        key,
        firstSeen: [...new Set(all.filter((call) => call.key === key).map((call) => call.round))].join(),
      })).filter(({ firstSeen }) => firstSeen !== range(round, 1).join());
      return { broken, repeats: all.length - round * KEYS.length, unclean: exits.filter(({ code }) => code !== 0) };
    },
  };
}

function startConsumer(settings) {
  const program = startProgram(new URL('fleet-consumer.js', import.meta.url), { args: [JSON.stringify(settings)] });
  onTestFinished(() => program[Symbol.asyncDispose]());
  const byType = { call: [], stored: [], status: [], freezing: [] };

  function events(type) {
    for (const event of program.lines.splice(0).map((line) => JSON.parse(line))) byType[event.type].push(event);
    return byType[type];
  }

  return {
    program,
    events,
    status: () => events('status').at(-1),
    /** Resolves with the moment at which it sent itself SIGSTOP. */
    async freeze() {
      program.send('freeze');
      return (await until(() => events('freezing')[0])).at;
    },
    async stop() {
      program.kill('SIGTERM');
      return { ...(await program.exited), stderr: program.stderr };
    },
  };
}
