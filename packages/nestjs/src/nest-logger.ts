import { Logger as NestLogger } from '@nestjs/common';
import type { Logger } from '@tailrace/starter';

interface LoggedError {
  readonly message?: string;
  readonly stack?: string;
  readonly cause?: LoggedError;
}

/** Writes to whatever logger the application uses, under the context `Tailrace`. */
export function nestLogger(): Logger {
  const logger = new NestLogger('Tailrace');
  return {
    debug: (_fields, message) => logger.debug(message),
    info: (_fields, message) => logger.log(message),
    warn: (_fields, message) => logger.warn(message),
    error: ({ err }: { err?: LoggedError }, message) => logger.error(message, ...(err ? [stackOf(err)] : [])),
  };
}

/** The handler's own stack is in a cause. */
function stackOf({ stack, message, cause }: LoggedError): string {
  return `${stack ?? message}${cause ? `\nCaused by: ${stackOf(cause)}` : ''}`;
}
