import type { Attributes, BatchObservableResult, Meter } from '@opentelemetry/api';
import type { Observation, Status } from '@tailrace/core';
import { attributesOf } from './attributes.js';
import { Levels } from './levels.js';

/** Reads this process's status at each collection. Returns the function that ends that. */
export function observeStatus(meter: Meter, observation: Observation): () => void {
  const instruments = {
    handled: meter.createObservableCounter('tailrace.handled', {
      unit: '{message}',
      description: 'Changes that are done',
    }),
    lag: meter.createObservableGauge('tailrace.lag', {
      unit: 's',
      description: 'The age of the change in hand, and zero when idle',
    }),
    owned: meter.createObservableGauge('tailrace.partitions.owned', {
      unit: '{partition}',
      description: 'Partitions that this process works on',
    }),
  };
  const lag = new Levels(instruments.lag, Math.max, 0);
  const owned = new Levels(instruments.owned, (a, b) => a + b, 0);
  /** A series outlives a handle, which counts from zero, and several streams may share one. */
  const totals = new Map<string, { attributes: Attributes; value: number }>();
  /** What each handle's partitions have added to them. */
  const counted = new Map<string, number[]>();

  function count({ id, partitions }: Status): void {
    const earlier = counted.get(id) ?? [];
    counted.set(id, earlier);
    for (const { index, handled } of partitions) {
      const attributes = attributesOf(id, index);
      const key = JSON.stringify(attributes);
      const added = Math.max(0, handled - (earlier[index] ?? 0));
      totals.set(key, { attributes, value: (totals.get(key)?.value ?? 0) + added });
      earlier[index] = handled;
    }
  }

  function observe(result: BatchObservableResult): void {
    const statuses = observation.status();
    for (const status of statuses) if (status.state !== 'failed') count(status);
    for (const { attributes, value } of totals.values()) result.observe(instruments.handled, value, attributes);
    const working = statuses.map((status) => ({ id: status.id, partitions: works(status) ? status.partitions : [] }));
    owned.report(
      result,
      working.map(({ id, partitions }) => ({ attributes: attributesOf(id), value: partitions.length })),
    );
    lag.report(
      result,
      working.flatMap(({ id, partitions }) =>
        partitions.map(({ index, lagMs }) => ({ attributes: attributesOf(id, index), value: lagMs / 1000 })),
      ),
    );
  }

  const stopListening = observation.listen(({ id, type }) => {
    if (type !== 'stopped' && type !== 'failed') return;
    const last = observation.status().find((status) => status.id === id);
    if (last) count(last);
    counted.delete(id);
  });
  meter.addBatchObservableCallback(observe, Object.values(instruments));
  return () => {
    stopListening();
    meter.removeBatchObservableCallback(observe, Object.values(instruments));
  };
}

/** One that waits for `start()` or for its first assignment lists partitions that it does not have. */
function works({ state, partitions }: Status): boolean {
  if (state === 'starting') return partitions.some(({ handled, inFlight }) => handled + inFlight > 0);
  return !['standby', 'paused', 'failed', 'stopped'].includes(state);
}
