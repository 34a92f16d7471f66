import type { BatchObservableResult, Meter } from '@opentelemetry/api';
import { abortable, AbortScope, Checkpoints, History, mapFew, Positions, timeLeftMs } from '@tailrace/core';
import type { Capable, Observation, Status } from '@tailrace/core';
import { attributesOf } from './attributes.js';

/** A collection must not wait long for a database that is down. The gauges that need it are then left out. */
const LONGEST_READ_MS = 2000;

/** Reads the status at each collection, and the store and the oplog too. Returns the function that ends that. */
export function observeGauges(meter: Meter, observation: Observation, host: Capable): () => void {
  const gauge = (name: string, unit: string, description: string) =>
    meter.createObservableGauge(name, { unit, description });
  const instruments = {
    handled: meter.createObservableCounter('tailrace.handled', {
      unit: '{message}',
      description: 'Changes that are done',
    }),
    lag: gauge('tailrace.lag', 's', 'The age of the change in hand, and zero when idle'),
    owned: gauge('tailrace.partitions.owned', '{partition}', 'Partitions that this process works on'),
    letters: gauge('tailrace.dead_letters', '{message}', 'Dead letters that are stored'),
    age: gauge('tailrace.checkpoint.age', 's', 'The age of the stored position'),
    left: gauge('tailrace.oplog.time_left', 's', 'How long the position could stand still before the oplog loses it'),
  };

  function observeStatus(result: BatchObservableResult, { id, state, partitions }: Status): void {
    const works = !['standby', 'paused', 'failed', 'stopped'].includes(state);
    result.observe(instruments.owned, works ? partitions.length : 0, attributesOf(id));
    for (const { index, lagMs, handled } of partitions) {
      result.observe(instruments.lag, lagMs / 1000, attributesOf(id, index));
      result.observe(instruments.handled, handled, attributesOf(id, index));
    }
  }

  async function observe(result: BatchObservableResult): Promise<void> {
    const statuses = observation.status();
    for (const status of statuses) observeStatus(result, status);
    if (statuses.length === 0) return;

    using patience = new AbortScope(observation.lifetime).abortAfter(LONGEST_READ_MS);
    const { signal } = patience;
    const reading = host
      .capability(History)
      ?.window({ signal })
      .catch(() => undefined);
    await mapFew(statuses, async ({ id, partitions }) => {
      const stored = await host
        .capability(Checkpoints)
        ?.describe({ id, signal, notify() {} })
        .catch(() => undefined);
      for (const { index, lagMs, deadLetters } of stored?.partitions ?? []) {
        result.observe(instruments.age, lagMs / 1000, attributesOf(id, index));
        result.observe(instruments.letters, deadLetters, attributesOf(id, index));
      }
      const window = reading && (await abortable(reading, signal).catch(() => undefined));
      for (const { index, position } of window ? (stored?.partitions ?? partitions) : []) {
        const time = host.capability(Positions)!.timeOf(position);
        result.observe(instruments.left, timeLeftMs(window!, time) / 1000, attributesOf(id, index));
      }
    });
  }

  meter.addBatchObservableCallback(observe, Object.values(instruments));
  return () => meter.removeBatchObservableCallback(observe, Object.values(instruments));
}
