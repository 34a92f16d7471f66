import { Logger as NestLogger } from '@nestjs/common';
import type { Logger } from '@tailrace/starter';

interface LoggedError {
  readonly name?: string;
  readonly message?: string;
  readonly stack?: string;
  readonly cause?: LoggedError;
}

const CONTROL = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/**
 * Escapes what could start a line, move the cursor or reorder text. Nest prints text as it is, where pino writes JSON.
 */
export function escapeControls(text: string): string {
  return text.replace(CONTROL, (found) => '\\u' + found.charCodeAt(0).toString(16).padStart(4, '0'));
}

/** Writes to whatever logger the application uses, under the context `Tailrace`. */
export function nestLogger(): Logger {
  const logger = new NestLogger('Tailrace');
  return {
    debug: (_fields, message) => logger.debug(escapeControls(message)),
    info: (_fields, message) => logger.log(escapeControls(message)),
    warn: ({ err }: { err?: LoggedError }, message) => logger.warn(escapeControls(withCause(message, err))),
    error: ({ err }: { err?: LoggedError }, message) =>
      logger.error(escapeControls(message), ...(err ? [stackOf(err)] : [])),
  };
}

/** Nest's logger takes no fields, so the error goes into the message. Otherwise a retry's log would not say why. */
function withCause(message: string, error: LoggedError | undefined): string {
  return error?.message && !message.includes(error.message)
    ? `${message.replace(/\.$/, '')}: ${error.message}`
    : message;
}

/**
 * Includes the causes, because the handler's own stack is in one of them. Nest prints a stack as it is, and a stack
 * begins with the raw message, which may quote a document. So this puts the escaped message there instead, and keeps
 * only the frames without control characters.
 */
function stackOf({ name = 'Error', stack = '', message, cause }: LoggedError): string {
  const frames = stack.split('\n').filter((line) => /^ +at \S/.test(line) && escapeControls(line) === line);
  return [escapeControls(`${name}: ${message}`), ...frames, ...(cause ? [`Caused by: ${stackOf(cause)}`] : [])].join(
    '\n',
  );
}
