import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { until } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { outcomeOf, services } from '../../../test/support/buses.ts';

function startTracing() {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  onTestFinished(() => [trace, context, propagation].forEach((api) => api.disable()));
  return {
    named: (name) => until(() => exporter.getFinishedSpans().find((span) => span.name === name)),
    inSpan: (name, work) => trace.getTracer('test').startActiveSpan(name, (span) => work().finally(() => span.end())),
  };
}

test('the trace and the baggage travel in the headers, through a message and a request that its handler makes', async () => {
  const { named, inSpan } = startTracing();
  const { join } = await services();
  const [shop, mailer] = await Promise.all([join(), join()]);
  let tenant;
  let headers;
  await shop.answer('address', () => {
    tenant = propagation.getActiveBaggage()?.getEntry('tenant')?.value;
    throw new Error('Unknown');
  });
  await mailer.listen('paid', (message) => ((headers = message.headers), outcomeOf(mailer.request('address', null))), {
    group: 'mailer',
  });
  const baggage = propagation.createBaggage({ tenant: { value: 'acme' } });
  const id = await context.with(propagation.setBaggage(context.active(), baggage), () =>
    inSpan('checkout', () => shop.publish('paid', 1)),
  );

  const [checkout, paid, address] = await Promise.all(['checkout', 'process paid', 'process address'].map(named));
  const { traceId, spanId } = checkout.spanContext();
  expect(headers).toEqual({ traceparent: `00-${traceId}-${spanId}-01`, baggage: 'tenant=acme' });
  expect(paid).toMatchObject({
    kind: SpanKind.CONSUMER,
    parentSpanContext: { spanId },
    attributes: { 'messaging.message.id': id },
  });
  expect(address).toMatchObject({
    parentSpanContext: { traceId, spanId: paid.spanContext().spanId },
    status: { code: SpanStatusCode.ERROR, message: 'Unknown' },
  });
  expect(tenant).toBe('acme');
});

test("a batch's span is linked to the span of each sender", async () => {
  const { named, inSpan } = startTracing();
  const bus = await (await services()).join();
  await bus.listen('paid', () => {}, { batch: { size: 3, wait: '30s' } });
  for (const name of ['first', 'second']) await inSpan(name, () => bus.publish('paid', name));
  await bus.publish('paid', 'untraced');
  const [batch, ...senders] = await Promise.all(['process paid', 'first', 'second'].map(named));
  expect(batch.links.map((link) => link.context.spanId)).toEqual(senders.map((span) => span.spanContext().spanId));
});
