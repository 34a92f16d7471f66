// The life cycle that the server and the client share: open what the options ask for, report the status, close it again.

import { setImmediate } from 'node:timers/promises';
import { Observation, TailraceError, type Subscription } from '@tailrace/core';
import { checkChoice, invalidOption, messageOf } from '@tailrace/core/internal';
import { messaging, type Bus, type Host } from '@tailrace/messaging';
import { createTailrace } from '@tailrace/starter';
import { nestLogger } from '../nest-logger.js';
import { BUS_KEYS, pick, TAILRACE_KEYS, type ConnectionOptions } from './options.js';

export type TailraceStatus = 'connected' | 'reconnecting' | 'disconnected';

export type TailraceEvents = Record<TailraceStatus, () => void> & {
  /** A subscription of the transport has failed, and gets no more messages. */
  error: (error: TailraceError) => void;
};

const EVENTS = ['connected', 'reconnecting', 'disconnected', 'error'] as const;

/** What the server or the client runs on the bus. */
export interface Endpoint {
  /** The transport's own subscription, whose state is the status. */
  readonly listener: Subscription;
  /** Those of the application's handlers. */
  readonly subscriptions?: readonly Subscription[];
  close(): Promise<void>;
}

interface OpenBus {
  readonly bus: Bus;
  /** Unknown if the bus was given. */
  readonly host?: Host;
  close(): Promise<void>;
}

/** It can be opened again after it has closed, as Nest's own clients can. */
export class Connection<E extends Endpoint> {
  readonly #options: ConnectionOptions;
  readonly #start: (bus: Bus) => Promise<E>;
  readonly #onStatus: (status: TailraceStatus) => void;
  readonly #callbacks: { event: keyof TailraceEvents; callback: (...args: never[]) => void }[] = [];
  #status: TailraceStatus = 'disconnected';
  #current: (OpenBus & { readonly endpoint: E }) | undefined;
  #opening: Promise<Bus> | undefined;
  #closing: Promise<void> = Promise.resolve();

  constructor(options: ConnectionOptions, start: (bus: Bus) => Promise<E>, onStatus: (status: TailraceStatus) => void) {
    this.#options = options;
    this.#start = start;
    this.#onStatus = onStatus;
  }

  current(): { readonly bus: Bus; readonly endpoint: E } {
    if (this.#current) return this.#current;
    const advice = "Await the client's connect(), or the application's listen() or startAllMicroservices(), first.";
    throw new TailraceError('INVALID_STATE', `The transport is not connected. ${advice}`);
  }

  open(): Promise<Bus> {
    if (this.#opening) return this.#opening;
    const opening = Promise.allSettled([this.#closing]).then(() => this.#open());
    opening.catch(() => {
      if (this.#opening === opening) this.#opening = undefined;
    });
    return (this.#opening = opening);
  }

  close(): Promise<void> {
    const opening = this.#opening;
    this.#opening = undefined;
    if (opening) this.#closing = Promise.allSettled([opening]).then(() => this.#close());
    return this.#closing;
  }

  on(event: keyof TailraceEvents, callback: (...args: never[]) => void): void {
    checkChoice('The event', event, EVENTS);
    if (typeof callback !== 'function') throw invalidOption('The callback', 'a function', callback);
    this.#callbacks.push({ event, callback });
  }

  async #open(): Promise<Bus> {
    const opened = await openBus(this.#options);
    try {
      const endpoint = await this.#start(opened.bus);
      this.#current = { ...opened, endpoint };
      this.#watch(endpoint, opened.host);
      return opened.bus;
    } catch (error) {
      await opened.close();
      throw error;
    }
  }

  async #close(): Promise<void> {
    // An emit() or a send() from just before is still some promise callbacks away from the bus.
    await setImmediate();
    try {
      await this.#current?.endpoint.close();
    } finally {
      await this.#current?.close();
      this.#current = undefined;
    }
  }

  #watch({ listener, subscriptions = [] }: Endpoint, host: Host | undefined): void {
    const stopListening = host?.capability(Observation)?.listen(({ id, type }) => {
      if (id === listener.id && type === 'reopening') this.#setStatus('reconnecting');
      if (id === listener.id && type === 'opened') this.#setStatus('connected');
    });
    for (const { closed } of [listener, ...subscriptions]) {
      void closed.then((error) => error && this.#emit('error', error));
    }
    void listener.closed.then(() => {
      stopListening?.();
      this.#setStatus('disconnected');
    });
    this.#setStatus('connected');
  }

  #setStatus(status: TailraceStatus): void {
    if (status === this.#status) return;
    this.#status = status;
    this.#onStatus(status);
    this.#emit(status);
  }

  #emit(event: keyof TailraceEvents, ...args: unknown[]): void {
    for (const { callback } of this.#callbacks.filter((each) => each.event === event)) {
      try {
        Reflect.apply(callback, undefined, args);
      } catch (error) {
        process.emitWarning(`The callback for "${event}" threw: ${messageOf(error)}`, 'TailraceWarning');
      }
    }
  }
}

async function openBus(options: ConnectionOptions): Promise<OpenBus> {
  if (options.bus) return { bus: options.bus as Bus, close: async () => {} };
  if (options.tailrace) {
    const bus = await messaging(options.tailrace, pick(options, BUS_KEYS));
    return { bus, host: options.tailrace, close: () => bus.close() };
  }
  const host = await createTailrace({ logger: nestLogger(), ...pick(options, TAILRACE_KEYS) });
  try {
    return { bus: await messaging(host, pick(options, BUS_KEYS)), host, close: () => host.close() };
  } catch (error) {
    await host.close();
    throw error;
  }
}
