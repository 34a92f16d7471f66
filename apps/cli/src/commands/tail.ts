import { abortable, isTailraceError, messageOf, quote, TailraceError } from '@tailrace/core';
import type { Document, ExactBson } from '@tailrace/core';
import { Codec, createTailrace } from '@tailrace/starter';
import type { Change, Notice, Start, Tailrace } from '@tailrace/starter';
import { noticeLine } from '../output/notice-line.js';
import type { Say } from '../process/stderr.js';
import { WriteError } from '../process/stdout.js';

/** How long a stop waits for a reader that takes no more lines. */
const STOP_TIMEOUT = '2s';
/** A position is stored for whole batches, so this is the most lines that a failed write repeats. */
const BATCH_SIZE = 100;

export interface TailRequest {
  readonly collection: string;
  readonly url: string | undefined;
  readonly id: string | undefined;
  readonly where: Document | undefined;
  readonly from: Start | undefined;
}

export interface TailIo {
  readonly format: (change: Change, bson: ExactBson) => string;
  /** Resolves once every line is written, and rejects with a `WriteError`. */
  readonly write: (lines: readonly string[]) => Promise<void>;
  readonly say: Say;
  readonly stop: AbortSignal;
}

/** Prints changes. Resolves on a stop or a closed pipe, once the position is stored. */
export async function tail(request: TailRequest, io: TailIo): Promise<void> {
  const { say, stop } = io;
  let reopening = false;
  let unsaved: string | undefined;
  let fatal: TailraceError | undefined;

  function onNotice(notice: Notice): void {
    if (notice.type === 'checkpoint-unsaved') unsaved = unsavedLine(notice.error);
    if (notice.type === 'failed') fatal = notice.error;
    const line = noticeLine(notice, reopening);
    if (notice.type === 'reopening' || notice.type === 'opened') reopening = notice.type === 'reopening';
    if (line !== undefined) say(line);
  }

  let tailrace: Tailrace | undefined;
  try {
    // A fatal error is read from its notice, which also comes for one that happens while stopping.
    const options = { logger: false, stopTimeout: STOP_TIMEOUT, onNotice, onFatal() {} } as const;
    tailrace = await abortable(createTailrace({ url: request.url, ...options }), stop);
    await abortable(follow(tailrace, request, io), stop);
  } catch (error) {
    if (!stop.aborted || error !== stop.reason) throw error;
    say('stopping');
  } finally {
    await tailrace?.close();
  }

  const writeError = fatal?.cause instanceof WriteError ? fatal.cause : undefined;
  if (fatal && !writeError?.readerLeft) {
    if (unsaved) say(unsaved);
    throw writeError ? outputError(writeError, request.id) : fatal;
  }
  if (unsaved) throw new TailraceError('STORE_FAILED', unsaved);
}

async function follow(tailrace: Tailrace, request: TailRequest, { format, write, say }: TailIo): Promise<void> {
  const { collection, id, where, from } = request;
  const codec = tailrace.capability(Codec)!;
  const storedAt = id === undefined ? undefined : await storedTime(tailrace, id);
  if (storedAt && from !== undefined) say(`--from is not used, because ${quote(id)} has a stored position`);

  const subscription = await tailrace.subscribe({
    id: id ?? 'tail',
    durable: id !== undefined,
    collection,
    filter: where && { where },
    start: from,
    batch: { size: BATCH_SIZE },
    // A second attempt would repeat the lines that the first one wrote.
    retry: { attempts: 1 },
    batchHandler: (changes) => write(changes.map((change) => format(change, codec.bson(change)))),
  });
  const resuming = storedAt ? `, resuming ${quote(id)} from ${storedAt.toISOString()}` : '';
  say(`listening to ${quote(collection)}${resuming}`);
  await subscription.closed;
}

async function storedTime(tailrace: Tailrace, id: string): Promise<Date | undefined> {
  try {
    return (await tailrace.admin(id).describe()).partitions[0]?.time;
  } catch (error) {
    if (isTailraceError(error, 'UNKNOWN_ID')) return undefined;
    throw error;
  }
}

function outputError(cause: WriteError, id: string | undefined): TailraceError {
  const next = id === undefined ? '' : ' With the same --id, what was not written comes again.';
  const advice = `Mend that, and remove the last line if it is cut short.${next}`;
  return new TailraceError('HANDLER_FAILED', `Standard output cannot be written: ${cause.message}. ${advice}`, {
    cause,
  });
}

function unsavedLine(error: unknown): string {
  return `The last position could not be stored, so the next run may repeat lines: ${messageOf(error)}`;
}
