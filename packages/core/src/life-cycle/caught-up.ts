import { AbortScope } from '../async/abort.js';
import { abortable } from '../async/wait.js';
import { requireCapability } from '../capabilities/capability.js';
import { Checkpoints, type Description } from '../capabilities/checkpoints.js';
import { Peers } from '../capabilities/peers.js';
import { Head } from '../capabilities/source.js';
import type { Feed } from '../contracts/feed.js';
import { quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { checkKeys } from '../options/check.js';
import type { LifeCycle } from './life-cycle.js';

/** With the store down, this process's own progress must do. */
const LONGEST_LOOK_MS = 2000;
const LOOK_EVERY_MS = 200;

/** Waits until each partition has reached the head: in this process, or else by what its owner has stored. */
export async function caughtUp(life: LifeCycle, feed: Feed, options: { signal?: AbortSignal } = {}): Promise<void> {
  const { id, durable } = life.definition;
  checkKeys('caughtUp', options, ['signal']);
  if (life.lanes.all.some(({ work }) => work.isCaller())) {
    const message = `caughtUp() inside the handler of ${quote(id)} would wait for itself. Call it from outside.`;
    throw new TailraceError('INVALID_STATE', message);
  }
  const head = requireCapability(feed, Head, 'caughtUp()');
  using scope = new AbortScope(life.lifetime, options.signal);
  const { signal } = scope;
  signal.throwIfAborted();

  let stored: Description | undefined;
  let lookedAt = 0;
  async function look(patience: AbortSignal): Promise<void> {
    const checkpoints = feed.capability(Checkpoints)!;
    stored = await checkpoints.describe({ id, signal: patience, notify() {} });
    // The id has been forgotten, which makes this fail, or else the store has lost it.
    if (!stored) await checkpoints.layout({ ...request, signal: patience });
    else await followReset(life, stored);
    lookedAt = performance.now();
  }

  async function glance(): Promise<void> {
    using patience = new AbortScope(signal).abortAfter(LONGEST_LOOK_MS);
    await look(patience.signal).catch((error: unknown) => patience.signal.aborted || Promise.reject(error));
  }

  const request = { ...life.definition, draining: signal, signal, notify: life.notify };
  const [target] = await abortable(Promise.all([head.read(request), durable && glance()]), signal);
  let hurrying: Disposable | undefined;
  try {
    for (;;) {
      const { generation, partitions } = life.layout;
      const laneOf = (index: number) => life.lanes.of(index, generation);
      const behind = Array.from({ length: partitions }, (_, index) => index).filter((index) => {
        const elsewhere = stored?.generation === generation ? stored.partitions[index] : undefined;
        return ![laneOf(index), elsewhere].some((known) => known && head.reached(known.position, target));
      });
      if (behind.length === 0 && !life.interrupted) {
        const dueLetters = life.lanes.all.flatMap(({ work }) => work.dueLetters ?? []);
        if (dueLetters.length === 0) return;
        await abortable(Promise.all(dueLetters), signal);
        continue;
      }

      const remote = durable && behind.some((index) => !laneOf(index)?.active);
      if (remote) hurrying ??= feed.capability(Peers)?.awaitProgress(id);
      const dueMs = remote ? lookedAt + LOOK_EVERY_MS - performance.now() : Infinity;
      await (dueMs > 0 ? life.lanes.moved.wait(signal, dueMs) : abortable(look(signal), signal));
      signal.throwIfAborted();
    }
  } finally {
    hurrying?.[Symbol.dispose]();
  }
}

/** A run learns of another process's reset by its next save, which may be a while off. */
async function followReset(life: LifeCycle, { generation, partitions }: Description): Promise<void> {
  if (generation <= life.layout.generation) return;
  life.adopt({ generation, partitions: partitions.length });
  const running = life.lanes.all.filter(({ active }) => active);
  // A new run would claim the id back from whoever has taken it over.
  const overtaken = running.some(({ index, fence }) => (partitions[index]?.fence ?? 0) > fence);
  if (running.length > 0 && !overtaken) await life.interrupt(async () => {});
}
