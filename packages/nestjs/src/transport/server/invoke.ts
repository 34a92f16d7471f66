import { Logger } from '@nestjs/common';
import type { HandlerContext } from '@tailrace/core';
import type { Message } from '@tailrace/messaging';
import { completion, isObservable } from '../../observable.js';
import { withoutCaller } from '../protocol.js';
import { TailraceContext } from './context.js';

/** What Nest's own transports send for an error that the client is not meant to see. */
export const INTERNAL_ERROR = { status: 'error', message: 'Internal server error' };

/** Calls a method with its guards, pipes, interceptors and filters. It settles when the method's promise or Observable has. */
export type Invoke = (message: Message, context: HandlerContext, next?: (value: unknown) => void) => Promise<void>;

type NestHandler = (data: unknown, context: TailraceContext) => Promise<unknown>;

/** The server's processing hooks, with which instrumentation opens and closes a span. */
export interface Hooks {
  start(context: TailraceContext, proceed: () => Promise<void>): unknown;
  end(context: TailraceContext): void;
}

const logger = new Logger('TailraceServer');

export function invokerOf(handler: NestHandler, hooks: Hooks): Invoke {
  async function run(data: unknown, context: TailraceContext, next?: (value: unknown) => void): Promise<void> {
    try {
      // An error of the method comes as an Observable. The promise rejects only if an exception filter has thrown.
      const result = await handler(data, context).catch((error: unknown) => {
        logger.error(error);
        throw { ...INTERNAL_ERROR };
      });
      if (isObservable(result)) await completion(result, context.getSignal(), next);
      else next?.(result);
    } finally {
      hooks.end(context);
    }
  }

  return (message, handlerContext, next) => {
    const context = new TailraceContext([{ ...message, headers: withoutCaller(message.headers) }, handlerContext]);
    // A start hook need not return what `proceed` does.
    return new Promise((resolve, reject) => {
      const proceed = () => run(message.payload, context, next).then(resolve, reject);
      Promise.resolve(hooks.start(context, proceed)).catch(reject);
    });
  };
}
