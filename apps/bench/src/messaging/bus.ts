import { messaging, type Bus } from '@tailrace/messaging';
import { createTailrace } from '@tailrace/starter';

export const TOPIC = 'order.paid';
export const GROUP = 'mailer';

export type Payload = ReturnType<typeof payloadOf>;

export function payloadOf(n: number) {
  return {
    n,
    orderId: `order-${n}`,
    customer: `customer${n % 1000}@example.com`,
    total: 9.75 * (n % 50),
    paidAt: new Date(),
  };
}

const buses = new Map<string, Promise<Bus>>();

/** This process's bus, at the default settings. It lasts until the process ends. */
export function openBus(url: string): Promise<Bus> {
  if (!buses.has(url))
    buses.set(
      url,
      createTailrace({ url, logger: false }).then((tailrace) => messaging(tailrace)),
    );
  return buses.get(url)!;
}

/** Stores the group's position, and publishes `count` messages after it. Gives the function that takes the group back there. */
export async function publishBacklog(url: string, count: number): Promise<() => Promise<void>> {
  await using tailrace = await createTailrace({ url, logger: false, autoStart: false });
  const bus = await messaging(tailrace);
  const group = await bus.listen(TOPIC, () => {}, { group: GROUP });
  const to = group.status().partitions[0]!.position;
  await bus.publishMany(
    TOPIC,
    Array.from({ length: count }, (_, n) => payloadOf(n)),
    { key: ({ n }) => n % 1000 },
  );
  return async () => {
    await using admin = await createTailrace({ url, logger: false });
    await admin.admin(group.id).reset({ to });
  };
}
