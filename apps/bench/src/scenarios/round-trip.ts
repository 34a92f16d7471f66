import { startReplicaSet, uniqueName } from '@tailrace/test-rig';
import type { AnswererSettings } from '../messaging/answerer-process.js';
import { publishBacklog } from '../messaging/bus.js';
import { formatCount, median, quantile, report, table } from '../report.js';
import { alternate, figures, resultOf } from '../rounds.js';
import type { Scenario } from './scenario.js';

const BACKLOG = 100_000;

const timesOf = (settings: AnswererSettings) => resultOf<number[]>('messaging/requester-process.js', settings);
const at = (share: number, results: Map<string, number[][]>) => figures(results, (times) => quantile(times, share));

export const roundTrip: Scenario = async ({ rounds }) => {
  await using server = await startReplicaSet();
  const run = (way: AnswererSettings['way']) => () =>
    timesOf({ url: server.url(uniqueName('bench')), way, backlog: 0 });
  const results = await alternate(
    { 'Two inserts, two watch()': run('bare'), 'bus.request()': run('tailrace') },
    rounds,
  );
  console.log('From a request to its answer, between two processes: the median');
  const isQuick = report(at(0.5, results), ' µs', { atMost: 1.3 }, { atMost: 1.1 });
  console.log('The 99th percentile');
  return report(at(0.99, results), ' µs', { atMost: 2 }, { atMost: 1.3 }) && isQuick;
};

/** The answering process handles the backlog too, as fast as it can. Only the requests during that are timed. */
export const roundTripBesideBacklog: Scenario = async ({ rounds }) => {
  await using server = await startReplicaSet();
  const run = (backlog: number) => async () => {
    const url = server.url(uniqueName('bench'));
    if (backlog > 0) await publishBacklog(url, backlog);
    return timesOf({ url, way: 'tailrace', backlog });
  };
  const results = await alternate({ 'No backlog': run(0), 'Beside the backlog': run(BACKLOG) }, rounds);
  console.log(
    `From a request to its answer, while the answerer handles ${formatCount(BACKLOG)} other messages: the median`,
  );
  const isQuick = report(at(0.5, results), ' µs', { atMost: 3 }, { atMost: 1.5 });
  console.log('The 99th percentile');
  table(at(0.99, results), ' µs');
  const seconds = results.get('Beside the backlog')!.map((times) => times.reduce((sum, time) => sum + time) / 1e6);
  console.log(`The backlog was handled at ${formatCount(BACKLOG / median(seconds))} messages a second.`);
  return isQuick;
};
