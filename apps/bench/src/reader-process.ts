// Runs one reader for one round. It checks the count and the order of the documents, and sends a `Result` to its
// parent.
import type { Reader } from './readers/reader.js';
import { microseconds } from './orders.js';
import type { ReaderRun, Result } from './rounds.js';

const readerRun = JSON.parse(process.argv[2]!) as ReaderRun;
// Only the chosen reader's code is loaded, because the memory of this process is measured.
const isOurs = ['blocking', 'reactive', 'besideStalled', 'backfill'].includes(readerRun.reader);
const readers: Record<string, Reader> = await (isOurs
  ? import('./readers/tailrace.js')
  : import('./readers/others.js'));
// A two-ended scan also delivers documents from the highest number downwards.
let [lowest, highest] = [0, readerRun.count - 1];
const seen = new Uint8Array(readerRun.isSharded ? readerRun.count : 0);
const delays: number[] = [];
let openingMs: number | undefined;

const read = await readers[readerRun.reader]!(readerRun, ({ n, sentAt, isLive }) => {
  if (lowest > highest) return;
  if (sentAt !== undefined) delays.push(microseconds() - sentAt);
  if (isLive) return;
  openingMs ??= performance.now() - began;
  if (readerRun.isSharded ? seen[n]!++ === 0 : n === lowest) lowest++;
  else if (n === highest && readerRun.readFrom === 'secondaries') highest--;
  else {
    console.error(`${readerRun.reader} gave document ${n} in place of ${lowest}`);
    process.exit(1);
  }
  if (lowest <= highest) return;
  const { user, system } = process.cpuUsage(usedBefore);
  const result: Result = {
    rate: (readerRun.count * 1000) / (performance.now() - began),
    openingMs,
    cpuMicroseconds: (user + system) / readerRun.count,
    peakMegabytes: process.resourceUsage().maxRSS / 1024,
    delays,
  };
  process.send!(result, () => process.exit(0));
});
process.send!('reading');
const [began, usedBefore] = [performance.now(), process.cpuUsage()];
await read();
