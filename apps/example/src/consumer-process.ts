import { startProgram, type Program } from '@tailrace/test-rig';

const CATCH_UP_TIMEOUT = 120_000;

export interface ConsumerSettings {
  readonly url: string;
  readonly partitions: number;
  /** Whether it keeps its status in the database, for the page. */
  readonly reports?: boolean;
}

export function spawnConsumer({ url, partitions, reports }: ConsumerSettings): Program {
  // In the environment, because any user of the machine can read a process's arguments.
  const env = { MONGODB_URI: url, PARTITIONS: String(partitions), REPORT_STATUS: reports ? '1' : undefined };
  return startProgram(new URL('consumer.js', import.meta.url), { env });
}

/** Resolves once the consumer has handled all that was written before it started. */
export async function startConsumer(settings: ConsumerSettings, interrupted: AbortSignal): Promise<Program> {
  interrupted.throwIfAborted();
  const consumer = spawnConsumer(settings);
  const giveUp = () => consumer.kill();
  interrupted.addEventListener('abort', giveUp);
  try {
    await consumer.waitForLine((line) => line === 'ready', { timeout: CATCH_UP_TIMEOUT });
    return consumer;
  } catch (cause) {
    giveUp();
    await consumer.exited;
    throw new Error(`The consumer did not get ready. ${outputOf(consumer)}`, { cause });
  } finally {
    interrupted.removeEventListener('abort', giveUp);
  }
}

export function outputOf(consumer: Program): string {
  return ['It said:', ...consumer.lines.slice(-5), consumer.stderr].join('\n').trimEnd();
}
