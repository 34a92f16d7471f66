import { AbortScope } from '../async/abort-scope.js';
import { abortable } from '../async/abort.js';
import { requireCapability } from '../capabilities/capability.js';
import { Checkpoints, type Description } from '../capabilities/checkpoints.js';
import { Head } from '../capabilities/head.js';
import type { Feed } from '../contracts/feed.js';
import { quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { checkKeys } from '../options/check.js';
import type { LifeCycle } from './life-cycle.js';
import { resetTarget } from './stored-admin.js';
import type { Admin, Subscription } from './subscription.js';

/** With the store down, this process's own progress must do. */
const LOOK_FOR_RESET_MS = 2000;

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
    if (durable && life.lifetime.aborted) return stored.reset(options);
    // Fixed first, because a handler is answered before the reset is carried out, and may then write.
    const resolved = await life.resolve(resetTarget(options));
    await operate(
      life.interrupt(async () => {
        if (!durable) return life.beginAt(resolved);
        await stored.reset({ to: resolved.start });
        adopt(await stored.describe());
      }),
    );
  }

  function adopt({ generation, partitions }: Description): void {
    life.claim = { ...life.claim, generation };
    for (const { index, position } of partitions) life.lanes.place(index, position);
  }

  /** `closed` waits for it, so that the id is not subscribed again just before it is forgotten. */
  async function forget(): Promise<void> {
    await Promise.all([durable && life.interrupt(() => stored.forget()), life.stop()]);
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
    const [target] = await abortable(Promise.all([head.read(request), durable && followReset(signal)]), signal);
    while (life.interrupted || !life.lanes.all.every(({ position }) => head.reached(position, target))) {
      await life.lanes.moved.wait(signal);
      signal.throwIfAborted();
    }
  }

  /** A run learns of another process's reset by its next save. Until then its position would give a false answer. */
  async function followReset(signal: AbortSignal): Promise<void> {
    using patience = new AbortScope(signal).abortAfter(LOOK_FOR_RESET_MS);
    const request = { id, signal: patience.signal, notify() {} };
    const description = await feed
      .capability(Checkpoints)
      ?.describe(request)
      .catch(() => undefined);
    const { generation = 0, fence } = life.claim;
    if (!description || description.generation <= generation) return;
    // A new run would claim the id back from whoever has taken it over.
    if (description.partitions.some((partition) => partition.fence > fence)) return;
    await life.interrupt(async () => adopt(description));
  }

  return {
    id,
    closed: life.closed,
    capability: (key) => feed.capability(key),
    status: () => life.status(),
    pause: () => operate(life.pause()),
    resume: async () => life.resume(),
    stop,
    reset,
    forget: () => operate(forget()),
    async describe() {
      if (durable) return stored.describe();
      throw new TailraceError('INVALID_STATE', `${quote(id)} has durable: false and stores nothing. Use status().`);
    },
    caughtUp,
    [Symbol.asyncDispose]: stop,
  };
}
