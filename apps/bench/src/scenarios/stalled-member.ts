import { report } from '../report.js';
import { peaksOf, startWithLargeOplog, writeLargeBacklog } from './memory.js';
import type { Scenario } from './scenario.js';

/** What a stalled subscription has not handled must wait in the oplog, and not in the process. */
export const stalledMember: Scenario = async () => {
  await using server = await startWithLargeOplog();
  const workload = await writeLargeBacklog(server.url('bench'));
  const what = 'a backlog of 1 MB documents, with several subscriptions of which one has stalled';
  return report(await peaksOf(what, workload, 'besideStalled'), ' MB', { atMost: 1.3 }, { atMost: 1 });
};
