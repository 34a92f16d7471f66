// Subscribes a server's routes on the bus.

import type { HandlerContext, Subscription } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Bus, Message } from '@tailrace/messaging';
import { namingRefusal } from '../../naming-refusal.js';
import type { Endpoint } from '../connection.js';
import { CONTROL_TOPIC, type Control } from '../protocol.js';
import type { Invoke } from './invoke.js';
import { answerOf } from './reply.js';
import { eventRoutes, requestRoutes, type Declared, type Defaults } from './routes.js';
import { Streams } from './streams.js';

export async function serve(bus: Bus, declared: readonly Declared<Invoke>[], defaults: Defaults): Promise<Endpoint> {
  const events = eventRoutes(declared, defaults);
  const requests = requestRoutes(declared, defaults);
  const streams = new Streams(bus);
  const listener = await bus.listen<string, Control>(CONTROL_TOPIC, ({ payload }) => streams.control(payload), {
    retry: { attempts: 1 },
    onFailure: 'skip',
  });
  // In a hybrid application Tailrace closes before the server does. This is the last moment at which the bus can publish.
  void listener.closed.then(() => streams.close());

  const results = await Promise.allSettled([
    ...events.map(({ topic, handlers, options }) =>
      naming(
        topic,
        bus.listen(topic, (event, context) => runAll(handlers, event, context), options),
      ),
    ),
    ...requests.map(({ topic, handler, options }) =>
      naming(
        topic,
        bus.answer(topic, (request, context) => answerOf(handler, request, context, streams), options),
      ),
    ),
  ]);
  const subscriptions = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));

  async function close(): Promise<void> {
    await Promise.all(subscriptions.map((subscription) => subscription.stop()));
    streams.close();
    await listener.stop();
  }

  const failure = results.find((result) => result.status === 'rejected');
  if (!failure) return { listener, subscriptions, close };
  await close();
  throw failure.reason;
}

/** It waits for all of them also when one fails, so that a retry never overlaps the call before it. */
async function runAll(handlers: readonly Invoke[], event: Message, context: HandlerContext): Promise<void> {
  const results = await Promise.allSettled(handlers.map((invoke) => invoke(event, context)));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

function naming(topic: string, subscribing: Promise<Subscription>): Promise<Subscription> {
  return namingRefusal(`The handler of ${quote(topic)}`, subscribing);
}
