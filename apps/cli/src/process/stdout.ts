import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { TailraceError } from '@tailrace/core';
import { escapeControls, messageOf } from '@tailrace/core/internal';

/**
 * Linux's PIPE_BUF. A pipe takes a write of up to this size whole or not at all, so a stop leaves no half line in it.
 */
const ATOMIC_BYTES = 4096;
const PIPE_CLOSED = new Set(['EPIPE', 'ECONNRESET']);

export class WriteError extends Error {
  /** The reader has closed its end, as `head` does. */
  readonly pipeClosed: boolean;

  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
    this.pipeClosed = PIPE_CLOSED.has((cause as NodeJS.ErrnoException).code ?? '');
  }
}

/**
 * Prints lines with their control characters escaped, which leaves JSON valid. `lead` is written before them,
 * unescaped. Resolves to `false` if the reader has closed the pipe.
 */
export async function print(lines: readonly string[], lead = ''): Promise<boolean> {
  try {
    await writeLines(lines.map((line, index) => (index === 0 ? lead : '') + escapeControls(line)));
    return true;
  } catch (cause) {
    const { pipeClosed, message } = cause as WriteError;
    if (pipeClosed) return false;
    throw new TailraceError('HANDLER_FAILED', `Standard output cannot be written: ${message}.`, { cause });
  }
}

/** Resolves once the operating system has taken every line, so a slow reader slows the caller. */
export async function writeLines(lines: readonly string[]): Promise<void> {
  try {
    for (const chunk of chunksOf(lines)) await write(chunk);
  } catch (cause) {
    throw new WriteError(cause);
  }
}

function* chunksOf(lines: readonly string[]): Iterable<string> {
  let chunk = '';
  let bytes = 0;
  for (const line of lines) {
    const size = Buffer.byteLength(line) + 1;
    if (bytes > 0 && bytes + size > ATOMIC_BYTES) {
      yield chunk;
      [chunk, bytes] = ['', 0];
    }
    chunk += `${line}\n`;
    bytes += size;
  }
  if (bytes > 0) yield chunk;
}

async function write(text: string): Promise<void> {
  const stdout: NodeJS.WritableStream = process.stdout;
  // For a file, `process.stdout` reports success even if a full disk has taken only part of the text.
  if (!(stdout instanceof Socket)) return writeFileSync(process.stdout.fd, text);
  await new Promise<void>((resolve, reject) => stdout.write(text, (error) => (error ? reject(error) : resolve())));
}
