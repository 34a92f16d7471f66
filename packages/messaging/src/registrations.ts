import type { Subscription } from '@tailrace/core';
import type { Registration } from './peers.js';

/** The subscriptions that `listen` and `answer` have made. One that has failed stays, so that `peers()` shows it. */
export class Registrations {
  readonly #byId = new Map<string, Registration>();
  readonly #opening = new Set<Promise<unknown>>();
  readonly #onChange: () => Promise<void>;

  constructor(onChange: () => Promise<void>) {
    this.#onChange = onChange;
  }

  all(): Registration[] {
    return [...this.#byId.values()];
  }

  async add(fields: Omit<Registration, 'subscription'>, subscribing: Promise<Subscription>): Promise<Subscription> {
    const opening = subscribing.then((subscription) => this.#register({ ...fields, subscription }));
    this.#opening.add(opening);
    const subscription = await opening.finally(() => this.#opening.delete(opening));
    await this.#onChange();
    return subscription;
  }

  /** Stops them all, those that are still opening included, and resolves when their handlers have ended. */
  async stopAll(): Promise<void> {
    await Promise.allSettled(this.#opening);
    await Promise.all(this.all().flatMap(({ subscription }) => [subscription.stop(), subscription.closed]));
  }

  #register(registration: Registration): Subscription {
    const { subscription } = registration;
    this.#byId.set(subscription.id, registration);
    void subscription.closed.then((error) => {
      if (!error && this.#byId.get(subscription.id) === registration) this.#byId.delete(subscription.id);
      return this.#onChange();
    });
    return subscription;
  }
}
