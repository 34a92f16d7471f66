// One round of one contender. It checks the count and the order, and reports a `Result`.
import type { Contender } from './contenders/course.js';
import { microseconds } from './orders.js';
import type { Entry, Result } from './rounds.js';

const entry = JSON.parse(process.argv[2]!) as Entry;
// Only its own code is loaded, since its memory is measured.
const isOurs = entry.contender === 'blocking' || entry.contender === 'reactive';
const contenders: Record<string, Contender> = await (isOurs
  ? import('./contenders/tailrace.js')
  : import('./contenders/others.js'));
// A two-ended scan also comes down from the top.
let [lowest, highest] = [0, entry.count - 1];
const delays: number[] = [];

const read = await contenders[entry.contender]!(entry, ({ n, sentAt }) => {
  if (lowest > highest) return;
  if (sentAt !== undefined) delays.push(microseconds() - sentAt);
  if (n === lowest) lowest++;
  else if (n === highest && entry.readFrom === 'secondaries') highest--;
  else {
    console.error(`${entry.contender} gave document ${n} in place of ${lowest}`);
    process.exit(1);
  }
  if (lowest <= highest) return;
  const { user, system } = process.cpuUsage(usedBefore);
  const result: Result = {
    rate: (entry.count * 1000) / (performance.now() - began),
    cpuMicroseconds: (user + system) / entry.count,
    peakMegabytes: process.resourceUsage().maxRSS / 1024,
    delays,
  };
  process.send!(result, () => process.exit(0));
});
process.send!('reading');
const [began, usedBefore] = [performance.now(), process.cpuUsage()];
await read();
