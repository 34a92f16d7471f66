import { until } from '@tailrace/test-rig';
import { onTestFinished } from 'vitest';
import { collect, scene } from './scene.ts';

/** A scene whose tenants, such as "a", each have a database beside the scene's own. */
export async function tenantScene(serverUrl) {
  const at = await scene(serverUrl);
  const prefix = `${at.db.databaseName}_`;
  const used = new Set();
  const nameOf = (tenant) => prefix + tenant;
  const dbOf = (tenant) => used.add(tenant) && at.client.db(nameOf(tenant));
  const tenantOf = ({ database }) => (database === at.db.databaseName ? 'home' : database.slice(prefix.length));
  onTestFinished(async () => {
    for (const tenant of used) await dbOf(tenant).dropDatabase();
  });

  /** As `collect`, with each change and gap as text: "a1" is the order 1 of "a", and "a dropped orders" a gap. */
  async function follow(model, options) {
    const log = [];
    const changes = [];
    const { subscription } = await collect(model, {
      handler: (change) => void (changes.push(change), log.push(tenantOf(change) + change.id)),
      onGap: (gap) => void log.push(`${tenantOf(gap)} ${gap.reason} ${gap.collection}`),
      ...options,
    });
    const upTo = (marker) =>
      until(() => log.includes(marker) && log, { message: () => `${marker} after ${log.join()}` });
    return { subscription, log, changes, upTo };
  }

  /** Inserts orders such as "a1", one after another. */
  const write = (...orders) =>
    at.client.withSession(async (session) => {
      for (const order of orders) {
        const [, tenant, id] = /^(\D+)(\d+)$/.exec(order);
        const db = tenant === 'home' ? at.db : dbOf(tenant);
        await db.collection('orders').insertOne({ _id: Number(id) }, { session });
      }
    });

  return { ...at, pattern: new RegExp(`^${prefix}`), nameOf, dbOf, tenantOf, follow, write };
}
