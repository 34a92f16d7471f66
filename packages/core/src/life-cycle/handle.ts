import { AbortScope } from '../async/abort-scope.js';
import { abortable } from '../async/abort.js';
import { requireCapability } from '../capabilities/capability.js';
import { Head } from '../capabilities/head.js';
import type { Feed } from '../contracts/feed.js';
import { quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { checkKeys } from '../options/check.js';
import type { LifeCycle } from './life-cycle.js';
import { resetTarget } from './stored-admin.js';
import type { Admin, Subscription } from './subscription.js';

export interface HandleParts {
  readonly life: LifeCycle;
  readonly feed: Feed;
  readonly stored: Admin;
  /** Keeps `close()` waiting for an operation, and answers a handler at once. */
  readonly operate: (operation: Promise<void>) => Promise<void>;
}

/** What users hold: the life cycle and the stored record, behind one set of methods. */
export function handleOf({ life, feed, stored, operate }: HandleParts): Subscription {
  const { id, durable } = life.definition;
  const stop = () => operate(life.stop());

  async function reset(options: Parameters<Admin['reset']>[0]): Promise<void> {
    const to = resetTarget(options);
    if (!durable) return life.interrupt(() => life.prepare(to));
    return life.interrupt(async () => {
      await stored.reset({ to });
      await loadPositions();
    });
  }

  async function loadPositions(): Promise<void> {
    const { generation, partitions } = await stored.describe();
    life.generation = generation;
    for (const { index, position } of partitions) life.lanes.place(index, position);
  }

  async function caughtUp(options: { signal?: AbortSignal } = {}): Promise<void> {
    checkKeys('caughtUp', options, ['signal']);
    if (life.lanes.all.some(({ work }) => work.isCaller())) {
      const message = `caughtUp() inside the handler of ${quote(id)} would wait for itself. Call it from outside.`;
      throw new TailraceError('INVALID_STATE', message);
    }
    const head = requireCapability(feed, Head, 'caughtUp()');
    using scope = new AbortScope(life.lifetime, options.signal);
    const { signal } = scope;
    signal.throwIfAborted();
    const request = { ...life.definition, draining: signal, signal, notify: life.notify };
    const [target] = await abortable(Promise.all([head.read(request), durable && followReset()]), signal);
    while (life.interrupted || !life.lanes.all.every(({ position }) => head.reached(position, target))) {
      await life.lanes.moved.wait(signal);
      signal.throwIfAborted();
    }
  }

  /** A run learns of another process's reset by its next save. Until then its position would give a false answer. */
  async function followReset(): Promise<void> {
    const description = await stored.describe().catch(() => undefined);
    if (description && description.generation !== life.generation) await life.interrupt(loadPositions);
  }

  return {
    id,
    closed: life.closed,
    capability: (key) => feed.capability(key),
    status: () => life.status(),
    pause: () => operate(life.pause()),
    resume: async () => life.resume(),
    stop,
    reset: (options) => operate(reset(options)),
    forget: () => operate(life.stop().then(() => (durable ? stored.forget() : undefined))),
    async describe() {
      if (durable) return stored.describe();
      throw new TailraceError('INVALID_STATE', `${quote(id)} has durable: false and stores nothing. Use status().`);
    },
    caughtUp,
    [Symbol.asyncDispose]: stop,
  };
}
