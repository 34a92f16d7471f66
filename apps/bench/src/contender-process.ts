// One round of one contender. It reports the milliseconds from opening to the last change.
import type { Backlog } from './backlog.js';
import { CONTENDERS, type ContenderName } from './contenders.js';

const { name, backlog } = JSON.parse(process.argv[2]!) as { name: ContenderName; backlog: Backlog };
let seen = 0;

const drain = await CONTENDERS[name](backlog, ({ n }) => {
  if (n !== seen) {
    console.error(`${name} gave change ${n} in place of ${seen}`);
    process.exit(1);
  }
  if (++seen === backlog.count) process.send!(performance.now() - began, () => process.exit(0));
});
const began = performance.now();
await drain();
