// One round of one contender. It checks the count and the order, and reports a `Result`.
import { CONTENDERS, type Entry, type Result } from './contenders.js';

const entry = JSON.parse(process.argv[2]!) as Entry;
// A two-ended scan also comes down from the top.
let [lowest, highest] = [0, entry.count - 1];

const read = await CONTENDERS[entry.contender](entry, ({ n }) => {
  if (n === lowest) lowest++;
  else if (n === highest && entry.readFrom === 'secondaries') highest--;
  else {
    console.error(`${entry.contender} gave document ${n} in place of ${lowest}`);
    process.exit(1);
  }
  if (lowest <= highest) return;
  const rate = (entry.count * 1000) / (performance.now() - began);
  const result: Result = { rate, peakMegabytes: process.resourceUsage().maxRSS / 1024 };
  process.send!(result, () => process.exit(0));
});
const began = performance.now();
await read();
