import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { checkCount } from '@tailrace/core';
import { startReplicaSet } from '@tailrace/test-rig';
import { writeBacklog } from './backlog.js';
import { CONTENDERS, type ContenderName } from './contenders.js';
import { alternate, measure, median } from './rounds.js';

const TARGET = 1.3;

const { values } = parseArgs({
  options: { changes: { type: 'string', default: '200000' }, rounds: { type: 'string', default: '7' } },
});
const count = checkCount('--changes', Number(values.changes));
const rounds = checkCount('--rounds', Number(values.rounds));
const whole = (number: number) => Math.round(number).toLocaleString('en');

await using server = await startReplicaSet();
console.log(`${availableParallelism()} cores (${cpus()[0]?.model}), Node ${process.version}`);
const backlog = await writeBacklog(server.url('bench'), count);
console.log(`Draining ${whole(count)} inserts of about ${backlog.bytes} bytes, in ${rounds} alternating rounds\n`);

const names = Object.keys(CONTENDERS) as ContenderName[];
const rates = await alternate(names, rounds, async (name) => {
  const ms = await measure<number>(new URL('contender-process.js', import.meta.url), { name, backlog });
  return (count / ms) * 1000;
});

const ratio = (name: ContenderName) => median(rates[name]) / median(rates['bare for await']);
for (const name of names) {
  const spread = `${whole(Math.min(...rates[name]))} to ${whole(Math.max(...rates[name]))}`;
  console.log(
    `${name.padEnd(20)} ${whole(median(rates[name])).padStart(8)}/s  ${ratio(name).toFixed(2)}x  (${spread})`,
  );
}
const met = ratio('Tailrace, blocking') >= TARGET;
console.log(`\nThe target of ${TARGET}x is ${met ? 'met' : 'missed'}.`);
process.exitCode = met ? 0 : 1;
