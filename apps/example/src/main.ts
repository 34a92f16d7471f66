import { parseArgs } from 'node:util';
import { redact } from '@tailrace/core/internal';
import { demonstrate } from './demonstration.js';
import { onServerAt, onThrowawayServer, pastedUrl } from './scratch-database.js';

const INTERRUPTED = 130;

async function main(): Promise<void> {
  const { watch } = parseArgs({ options: { watch: { type: 'boolean', default: false } } }).values;
  const url = pastedUrl(process.env.MONGODB_URI);

  console.log(url ? 'Connecting to the server in MONGODB_URI.' : 'Starting a throwaway MongoDB replica set.');
  const scratch = await (url ? onServerAt(url) : onThrowawayServer());
  const name = scratch.db.databaseName;

  // Until here a signal may end the process at once: nothing is written yet, and a throwaway server ends by itself.
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort());

  console.log(url ? `Working in the scratch database ${name}\n` : '');
  try {
    const matched = await demonstrate(scratch, { watch, interrupted: interruption.signal });
    process.exitCode = matched ? 0 : 1;
  } catch (error) {
    if (interruption.signal.aborted) process.exitCode = INTERRUPTED;
    else fail('The example failed', error);
  }

  try {
    await scratch.remove();
    console.log(url ? `Dropped ${name}.` : 'Stopped the server and removed its data.');
  } catch (error) {
    fail(`Could not remove the database ${name}`, error);
  }
}

function fail(what: string, error: unknown): void {
  console.error(redact(`${what}: ${error instanceof Error ? error.message : String(error)}`));
  process.exitCode = 1;
}

await main().catch((error: unknown) => fail('The example could not start', error));
