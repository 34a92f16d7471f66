import { startReplicaSet, uniqueName } from '@tailrace/test-rig';
import { publishBacklog } from '../messaging/bus.js';
import { startRequester } from '../messaging/requester.js';
import { formatCount, median, quantile, report, table } from '../report.js';
import { alternate } from '../rounds.js';
import type { Scenario } from './scenario.js';

/** The machine's speed drifts within seconds, so the two ways take turns in short blocks. */
const BLOCKS = { count: 20, requests: 100 };
const BACKLOG = 100_000;

/** Each round has the times of its requests, by name. */
type Rounds = Map<string, number[]>[];

function at(share: number, rounds: Rounds): Map<string, number[]> {
  return new Map(
    Array.from(rounds[0]!.keys(), (name) => [name, rounds.map((times) => quantile(times.get(name)!, share))]),
  );
}

export const roundTrip: Scenario = async (settings) => {
  // On one server, the writes of each would also wake the cursors of the other.
  await using bareServer = await startReplicaSet();
  await using server = await startReplicaSet();
  const rounds: Rounds = [];
  while (rounds.length < settings.rounds) {
    await using bare = await startRequester({ url: bareServer.url(uniqueName('bench')), way: 'bare', backlog: 0 });
    await using ours = await startRequester({ url: server.url(uniqueName('bench')), way: 'tailrace', backlog: 0 });
    const ways = {
      'Two inserts, two watch()': () => bare.time(BLOCKS.requests),
      'bus.request()': () => ours.time(BLOCKS.requests),
    };
    rounds.push(new Map(Array.from(await alternate(ways, BLOCKS.count), ([name, blocks]) => [name, blocks.flat()])));
  }
  console.log('From a request to its answer, between two processes: the median');
  const isQuick = report(at(0.5, rounds), ' µs', { atMost: 1.3 }, { atMost: 1.1 });
  console.log('The 99th percentile');
  return report(at(0.99, rounds), ' µs', { atMost: 2 }, { atMost: 1.3 }) && isQuick;
};

/** The answering process handles the backlog too, with a handler that does nothing. */
export const roundTripBesideBacklog: Scenario = async (settings) => {
  await using server = await startReplicaSet();
  const rounds: Rounds = [];
  const seconds: number[] = [];
  while (rounds.length < settings.rounds) {
    const url = server.url(uniqueName('bench'));
    await publishBacklog(url, BACKLOG);
    await using requester = await startRequester({ url, way: 'tailrace', backlog: BACKLOG });
    const [before, beside] = [
      await requester.time(BLOCKS.count * BLOCKS.requests),
      await requester.time('beside-backlog'),
    ];
    rounds.push(new Map(Object.entries({ 'Before the group starts': before, 'Beside the backlog': beside })));
    seconds.push(beside.reduce((sum, time) => sum + time) / 1e6);
  }
  console.log(
    `From a request to its answer, while the answerer handles ${formatCount(BACKLOG)} other messages: the median`,
  );
  const isQuick = report(at(0.5, rounds), ' µs', { atMost: 3 }, { atMost: 1.5 });
  console.log('The 99th percentile');
  table(at(0.99, rounds), ' µs');
  console.log(`The backlog was handled at ${formatCount(BACKLOG / median(seconds))} messages a second.`);
  return isQuick;
};
