import { TailraceError, type Document, type ExactBson } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { Codec, type Change, type Notice, type Start, type Tailrace } from '@tailrace/starter';
import { WriteError } from '../process/stdout.js';
import type { StoreRequest } from '../stores/open-store.js';
import { runSession, storedTime, type SessionIo } from './session.js';

/** How long a stop waits for a reader that takes no more lines. */
const STOP_TIMEOUT = '2s';
/** A position is stored for whole batches, so this is the most lines that a failed write repeats. */
const BATCH_SIZE = 100;

export interface TailRequest extends StoreRequest {
  readonly collection: string;
  readonly id: string | undefined;
  readonly where: Document | undefined;
  readonly from: Start | undefined;
}

export interface TailIo extends SessionIo {
  readonly format: (change: Change, bson: ExactBson) => string;
  /** Resolves once every line is written, and rejects with a `WriteError`. */
  readonly write: (lines: readonly string[]) => Promise<void>;
}

/** Prints changes. Resolves on a stop or a closed pipe, once the position is stored. */
export async function tail(request: TailRequest, io: TailIo): Promise<void> {
  const options = { url: request.url, store: request.store, stopTimeout: STOP_TIMEOUT, lineOf: tailLine };
  const { fatal, unsaved } = await runSession(options, io, (tailrace) => follow(tailrace, request, io));

  const writeError = fatal?.cause instanceof WriteError ? fatal.cause : undefined;
  const unsavedLine = unsaved && `The last position could not be stored, so the next run may repeat lines: ${unsaved}`;
  if (fatal && !writeError?.readerLeft) {
    if (unsavedLine) io.say(unsavedLine);
    throw writeError ? outputError(writeError, request.id) : fatal;
  }
  if (unsavedLine) throw new TailraceError('STORE_FAILED', unsavedLine);
}

function tailLine({ type }: Notice): string | undefined {
  return type === 'abandoned' ? 'the reader takes no more, so the last lines count as not written' : undefined;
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

function outputError(cause: WriteError, id: string | undefined): TailraceError {
  const next = id === undefined ? '' : ' With the same --id, what was not written comes again.';
  const advice = `Mend that, and remove the last line if it is cut short.${next}`;
  return new TailraceError('HANDLER_FAILED', `Standard output cannot be written: ${cause.message}. ${advice}`, {
    cause,
  });
}
