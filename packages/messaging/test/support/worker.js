// A process of the group "ledger" that also answers "double". It prints each event as a line of JSON.
import { setTimeout as sleep } from 'node:timers/promises';
import { messaging } from '@tailrace/messaging';
import { createTailrace } from '@tailrace/starter';

const { url, name } = JSON.parse(process.argv[2]);
const print = (event) => console.log(JSON.stringify({ ...event, at: Number(process.hrtime.bigint() / 1000n) }));

const tailrace = await createTailrace({
  url,
  logger: false,
  lease: { ttl: '3s', heartbeat: 300 },
  onNotice: ({ type, id, owns }) =>
    ['assigned', 'checkpoint-saved'].includes(type) && print({ type, id, owns: owns?.length }),
});
const bus = await messaging(tailrace, { name, heartbeat: 300 });

async function record({ key, payload }) {
  await sleep(payload % 3);
  print({ type: 'handled', key, n: payload });
}

async function double({ payload: { n, isHeldBy } }) {
  if (isHeldBy === name) await new Promise(() => print({ type: 'holding', n }));
  return n * 2;
}

await bus.listen('entry', record, { group: 'ledger', partitions: 4, concurrency: 4 });
await bus.answer('double', double, { partitions: 4 });
