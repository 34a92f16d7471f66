import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { expect } from 'vitest';

class OnDemand extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** A provider whose metrics the test collects. `collect` gives the points of each, and `totals` their sum. */
export function onDemand() {
  const reader = new OnDemand();
  const meterProvider = new MeterProvider({ readers: [reader] });
  async function collect() {
    const { resourceMetrics, errors } = await reader.collect();
    expect(errors).toEqual([]);
    const all = resourceMetrics.scopeMetrics.flatMap(({ metrics }) => metrics);
    return Object.fromEntries(all.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]));
  }
  const totals = async () =>
    Object.fromEntries(
      Object.entries(await collect()).map(([name, points]) => [
        name,
        points.reduce((sum, { value }) => sum + (value.count ?? value), 0),
      ]),
    );
  return { meterProvider, collect, totals };
}
