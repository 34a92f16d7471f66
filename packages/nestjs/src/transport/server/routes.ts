// Decides which subscriptions the decorated methods need, and with which options.

import { isDeepStrictEqual } from 'node:util';
import { TailraceError } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { AnswerOptions, ListenOptions } from '@tailrace/messaging';
import { EVENT_KEYS, pick, REQUEST_KEYS, type EventPatternOptions, type TailraceServerOptions } from '../options.js';

/** On Redis and NATS an event does not wait for the one before it. */
const EVENT_CONCURRENCY = 100;

export interface Declared<Handler> {
  readonly topic: string;
  readonly handler: Handler;
  readonly isEvent: boolean;
  /** May also hold what is meant for another transport. */
  readonly extras: EventPatternOptions;
}

export type Defaults = Pick<TailraceServerOptions, 'group' | 'events' | 'requests'>;

export interface EventRoute<Handler> {
  readonly topic: string;
  readonly handlers: Handler[];
  readonly options: Omit<ListenOptions, 'batch'>;
}

export interface RequestRoute<Handler> {
  readonly topic: string;
  readonly handler: Handler;
  readonly options: AnswerOptions;
}

export function requestRoutes<H>(declared: readonly Declared<H>[], { requests }: Defaults): RequestRoute<H>[] {
  return answerers(declared).map(({ topic, handler, extras }) => ({
    topic,
    handler,
    options: { ...requests, ...pick(extras, REQUEST_KEYS) },
  }));
}

/** The handlers of one topic and one group share a route, because the group has one position. */
export function eventRoutes<H>(declared: readonly Declared<H>[], defaults: Defaults): EventRoute<H>[] {
  const listeners = declared.filter(({ isEvent }) => isEvent);
  // On Redis and NATS, emit() also reaches a @MessagePattern. Its extras are about requests.
  const others = answerers(declared)
    .filter(({ topic }) => listeners.every((listener) => listener.topic !== topic))
    .map((answerer) => ({ ...answerer, extras: {} }));
  const routes: EventRoute<H>[] = [];
  for (const { topic, handler, extras } of [...listeners, ...others]) {
    const options = listenOptionsOf(extras, defaults);
    const { group } = options;
    const shared = routes.find(
      (route) => group !== undefined && route.topic === topic && route.options.group === group,
    );
    if (!shared) routes.push({ topic, handlers: [handler], options });
    else if (isDeepStrictEqual(shared.options, options)) shared.handlers.push(handler);
    else throw differingOptions(topic, group);
  }
  return routes;
}

/** Of several for one pattern the last wins, as on Nest's own transports. */
function answerers<H>(declared: readonly Declared<H>[]): Declared<H>[] {
  return [...new Map(declared.filter(({ isEvent }) => !isEvent).map((each) => [each.topic, each])).values()];
}

function listenOptionsOf(extras: EventPatternOptions, defaults: Defaults): Omit<ListenOptions, 'batch'> {
  const { group = defaults.group ?? false } = extras;
  const { events = {} } = defaults;
  const own = pick(extras, EVENT_KEYS);
  if (group !== false) {
    const options = { ...pick(events, EVENT_KEYS), ...own, group };
    return { concurrency: options.transactional ? 1 : EVENT_CONCURRENCY, ...options };
  }
  // The defaults that need a group are for the handlers that have one. In the extras they are a mistake, which the bus reports.
  const inherited = pick(events, ['concurrency', 'timeout', 'retry', 'schema', 'onGap', 'cursor']);
  const onFailure = events.onFailure === 'fail' ? 'fail' : 'skip';
  const options = { concurrency: EVENT_CONCURRENCY, onFailure, ...inherited, ...own } as const;
  const { retry = {} } = options;
  const isObject = typeof retry === 'object' && retry !== null;
  return { ...options, retry: isObject ? { ...retry, attempts: retry.attempts ?? 1 } : retry };
}

function differingOptions(topic: string, group: string | undefined): TailraceError {
  const cause = `The handlers of ${quote(topic)} in the group ${quote(group)} share a subscription, but differ in their options.`;
  return new TailraceError('INVALID_OPTIONS', `${cause} Give them the same extras, or give each its own group.`);
}
