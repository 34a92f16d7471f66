// Answers requests. When its parent sends 'drain', it also handles the backlog, and reports its first and its last message.
import { GROUP, openBus, TOPIC } from './bus.js';
import { ROUND_TRIPS } from './round-trips.js';

export interface AnswererSettings {
  readonly url: string;
  readonly way: keyof typeof ROUND_TRIPS;
  readonly backlog: number;
}

const { url, way, backlog } = JSON.parse(process.argv[2]!) as AnswererSettings;

async function drain(): Promise<void> {
  let handled = 0;
  const handler = () => {
    if (++handled === 1) process.send!('draining');
    if (handled === backlog) process.send!('drained');
  };
  await (await openBus(url)).listen(TOPIC, handler, { group: GROUP });
}

process.once('message', () => void drain());
process.once(
  'disconnect',
  () => void (way === 'bare' ? Promise.resolve() : openBus(url).then((bus) => bus.close())).then(() => process.exit(0)),
);
await ROUND_TRIPS[way].answer(url);
process.send!('answering');
