// The real competing and durable layers, over a counter for a source and a store that can be made to misbehave.
import { competing } from '@tailrace/competing';
import { capabilities, memoryStore, offer, Positions, Reachability } from '@tailrace/core';
import { AbortScope, definitionOf, keySegment, sleep } from '@tailrace/core/internal';
import { durable } from '@tailrace/durable';

const isCheckpoint = (key) => key.includes('/checkpoint/');

/** A position is a number of ticks. Each partition has one change for each tick. */
function counterFeed(tickMs, ping) {
  const capability = capabilities([
    offer(Positions, { scope: 'db', compare: (a, b) => a - b, timeOf: () => new Date(0) }),
    ...(ping ? [offer(Reachability, { ping })] : []),
  ]);
  async function* items({ start, draining }) {
    for (let tick = Number(start) + 1; !draining.aborted; tick++) {
      if (tick * tickMs > performance.now()) await sleep(tick * tickMs - performance.now(), draining);
      if (!draining.aborted) yield { kind: 'changes', changes: [tick], position: String(tick) };
    }
  }
  return {
    capability,
    prepare: async (request) => ({ ...request, images: 'none', start: request.start === 'now' ? '0' : request.start }),
    run: (request, consume) => consume({ ...request, capability, items: items(request), ack() {} }),
  };
}

/**
 * `fenced: false` takes the condition off the writes of checkpoints. `batches` gives the store its bulk methods. `pings`
 * lets a process find out that it cannot reach the source, which it cannot before its `cutOffUntil`.
 */
export function world(time, settings) {
  const { ids, partitions, ttl, heartbeat, tickMs, quietEvery = heartbeat, fenced = true, batches, pings } = settings;
  let records = memoryStore();
  const violations = [];
  const calls = { get: 0, put: 0, delete: 0, list: 0, putMany: 0, getCurrent: 0 };
  const checkpoints = new Map();
  /** For each partition, the last tick handled and the highest fence that has handled one. */
  const handled = new Map();
  const processes = [];
  let hasLostRecords = false;

  async function write(process, record, expected) {
    const condition = fenced || !isCheckpoint(record.key) ? expected : (await records.get(record.key))?.revision;
    if (!(await records.put(record, condition))) return false;
    if (!isCheckpoint(record.key)) return true;
    const { fence, position = 0 } = JSON.parse(record.value);
    const last = checkpoints.get(record.key) ?? { fence: 0, position: 0 };
    if (!hasLostRecords && (fence < last.fence || (fence === last.fence && process !== last.process)))
      violations.push(`${record.key}: stored by an old owner`);
    if (!hasLostRecords && Number(position) < last.position) violations.push(`${record.key}: moved back`);
    if (Number(position) > (handled.get(record.key)?.tick ?? 0))
      violations.push(`${record.key}: passed unhandled work`);
    checkpoints.set(record.key, { fence, position: Number(position), process });
    return true;
  }

  function start() {
    const [draining, signal] = [new AbortScope(), new AbortScope()];
    const process = {
      frozenUntil: 0,
      faultsUntil: 0,
      downUntil: 0,
      cutOffUntil: 0,
      dead: false,
      readers: new Set(),
      expulsions: 0,
    };
    const awake = async () => {
      if (process.frozenUntil > time.now) await time.sleep(process.frozenUntil - time.now);
      if (process.dead) await new Promise(() => {});
    };

    async function call(name, apply) {
      await awake();
      calls[name]++;
      const fault =
        process.downUntil > time.now ? 0 : process.faultsUntil > time.now ? Math.floor(time.random() * 6) : -1;
      if (fault === 0) throw new Error('lost');
      if (fault === 1) {
        setTimeout(() => void apply(), time.random() * ttl);
        throw new Error('timed out, and applied later');
      }
      if (fault === 2) await time.sleep(time.random() * ttl * 1.5);
      const answer = await apply();
      if (fault === 3) throw new Error('applied, but failed');
      await awake();
      return answer;
    }

    let lastList = [];
    const store = {
      get: (key) => call('get', () => records.get(key)),
      put: (record, expected) => call('put', () => write(process, record, expected)),
      delete: (key, expected) => call('delete', () => records.delete(key, expected)),
      async *list(prefix) {
        const fresh = await call('list', async () => {
          const all = [];
          for await (const record of records.list(prefix)) all.push(record);
          return all;
        });
        if (process.faultsUntil <= time.now || time.random() < 0.5) lastList = fresh;
        yield* lastList;
      },
      ...(batches && {
        putMany: (writes) =>
          call('putMany', () => Promise.all(writes.map(({ record, expected }) => write(process, record, expected)))),
        getCurrent: (keys) =>
          call('getCurrent', async () => (await Promise.all(keys.map((key) => records.get(key)))).filter(Boolean)),
      }),
    };

    async function consume(id, reader) {
      const key = `subscriptions/db/${keySegment(id)}/checkpoint/${reader.partition.index}`;
      const entry = { key };
      process.readers.add(entry);
      try {
        for await (const { position } of reader.items) {
          do await (reader.permit() ?? awake());
          while (!reader.draining.aborted && (process.frozenUntil > time.now || reader.permit()));
          if (reader.draining.aborted || process.dead) return;
          const last = handled.get(key) ?? { tick: 0, fence: 0 };
          if (Number(position) > last.tick + 1) violations.push(`${key}: a change was skipped`);
          if (!hasLostRecords && reader.fence < last.fence) violations.push(`${key}: an old owner began a call`);
          handled.set(key, { tick: Math.max(last.tick, Number(position)), fence: reader.fence });
          reader.ack(position);
        }
      } finally {
        process.readers.delete(entry);
      }
    }

    const checkpoint = { every: quietEvery, quietEvery };
    const ping = async () => (process.cutOffUntil > time.now ? new Promise(() => {}) : undefined);
    const source = counterFeed(tickMs, pings && ping);
    const feed = competing(durable(source, { store, checkpoint }), { store, lease: { ttl, heartbeat } });
    const notify = ({ type }) => void (process.expulsions += Number(type === 'expelled'));
    for (const id of ids) {
      const own = { draining: draining.signal, signal: signal.signal, notify, stopTimeoutMs: heartbeat };
      feed
        .prepare({ ...definitionOf({ id: 'job', collection: 'orders', partitions }), id, ...own })
        .then((request) => feed.run(request, (reader) => consume(id, reader)))
        .catch((error) => signal.signal.aborted || violations.push(`${id} failed: ${error.message}`));
    }

    process.stop = () => {
      processes.splice(processes.indexOf(process), 1);
      draining.abort();
      setTimeout(() => signal.abort(), heartbeat);
    };
    process.crash = () => {
      process.dead = true;
      process.stop();
    };
    processes.push(process);
    return process;
  }

  /** The store comes back empty. Positions and fences may then go back, to what a process remembers or to none. */
  function loseRecords() {
    records = memoryStore();
    hasLostRecords = true;
  }

  return { start, loseRecords, processes, violations, calls, checkpoints, handled };
}
