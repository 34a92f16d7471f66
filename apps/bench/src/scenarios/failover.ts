import { setTimeout as sleep } from 'node:timers/promises';
import { createTailrace } from '@tailrace/starter';
import { startProxy, startReplicaSet, until, type ServerNode } from '@tailrace/test-rig';
import { MongoClient } from 'mongodb';
import { COLLECTION } from '../orders.js';
import { formatCount } from '../report.js';
import type { Scenario } from './scenario.js';

const FAULTS = [
  { name: 'primary killed', signal: 'SIGKILL' },
  { name: 'primary frozen', signal: 'SIGSTOP' },
] as const;
const ELECTION_TARGET_MS = 3000;
/** The watchdog's timeout plus 2 s. */
const SILENCE_TARGET_MS = 12_000;
/** How long either reader is waited for. */
const ELECTION_LIMIT_MS = 45_000;
const SILENCE_LIMIT_MS = 20_000;

export const failover: Scenario = async () => {
  console.log(
    "From a new primary's first acknowledged write, or from a silence, to the handler, at the default settings",
  );
  let met = true;
  for (const { name, signal } of FAULTS) {
    met = print(name, await timeElection(signal), ELECTION_TARGET_MS, ELECTION_LIMIT_MS) && met;
  }
  return print('every socket silent', await timeSilence(), SILENCE_TARGET_MS, SILENCE_LIMIT_MS) && met;
};

/** `Infinity` if the change did not come. */
type Times = [tailrace: number, driver: number];

function print(name: string, times: Times, targetMs: number, limitMs: number): boolean {
  const [ours, bare] = times.map((ms) => (ms === Infinity ? `over ${formatCount(limitMs)}` : formatCount(ms)));
  const verdict = `the target of ${formatCount(targetMs)} ms is ${times[0] <= targetMs ? 'met' : 'MISSED'}`;
  console.log(`  ${name.padEnd(24)} ${ours!.padStart(8)} ms  (bare driver ${bare} ms; ${verdict})`);
  return times[0] <= targetMs;
}

async function timeElection(signal: NodeJS.Signals): Promise<Times> {
  await using server = await startReplicaSet({ members: 3, quickElections: false });
  await using readers = await startReaders(server.url('bench'));
  const primary = await primaryAmong(server.nodes);
  await primary.kill(signal);
  await using client = await connectTo(await primaryAmong(server.nodes.filter((node) => node !== primary)));
  const times = await readers.time(client, ELECTION_LIMIT_MS);
  await primary.kill('SIGKILL');
  return times;
}

async function timeSilence(): Promise<Times> {
  await using server = await startReplicaSet();
  await using client = await connectTo(server.nodes[0]!);
  await using proxy = await startProxy(server.nodes[0]!.port);
  await using readers = await startReaders(urlOf(proxy));
  proxy.silence();
  const times = await readers.time(client, SILENCE_LIMIT_MS);
  proxy.cut();
  return times;
}

/** Tailrace and a bare loop, each with its own connections. Resolves once changes flow to both. */
async function startReaders(url: string) {
  const arrivals = [new Map<number, number>(), new Map<number, number>()] as const;
  const client = await MongoClient.connect(url);
  const orders = await client.db().createCollection<{ _id: number }>(COLLECTION);
  const tailrace = await createTailrace({ url, logger: false });
  await tailrace.subscribe({
    id: 'failover',
    collection: COLLECTION,
    handler: ({ id }) => void arrivals[0].set(id as number, performance.now()),
  });
  const loop = (async () => {
    for await (const change of orders.watch()) {
      if (change.operationType === 'insert') arrivals[1].set(change.documentKey._id, performance.now());
    }
  })().catch(() => {});

  let next = 0;
  await until(async () => (await orders.insertOne({ _id: next++ })) && arrivals.every(({ size }) => size > 0));
  // A random wait, so that the fault can fall anywhere between two heartbeats.
  await sleep(1000 + Math.random() * 1000);

  return {
    /**
     * Times one write from when a majority has it, since no stream may show it sooner. After a freeze, reaching a
     * majority takes seconds.
     */
    async time(writer: MongoClient, limitMs: number): Promise<Times> {
      const _id = next++;
      await writer
        .db()
        .collection<{ _id: number }>(COLLECTION)
        .insertOne({ _id }, { writeConcern: { w: 'majority' } });
      const writtenAt = performance.now();
      await until(() => arrivals.every((at) => at.has(_id)), { timeout: limitMs }).catch(() => {});
      return arrivals.map((at) => Math.max(0, (at.get(_id) ?? Infinity) - writtenAt)) as Times;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([tailrace.close(), client.close(), loop]);
    },
  };
}

async function primaryAmong(nodes: readonly ServerNode[]): Promise<ServerNode> {
  const clients = await Promise.all(nodes.map(connectTo));
  try {
    const find = async () => {
      const hellos = await Promise.all(clients.map((client) => client.db().command({ hello: 1 })));
      return nodes.find((_, index) => hellos[index]!.isWritablePrimary);
    };
    return await until(find, { timeout: 60_000, message: 'a primary' });
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}

const urlOf = ({ port }: { port: number }) => `mongodb://127.0.0.1:${port}/bench?directConnection=true`;
const connectTo = (node: ServerNode) => MongoClient.connect(urlOf(node));
