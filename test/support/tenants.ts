import { uniqueName, until } from '@tailrace/test-rig';
import { onTestFinished } from 'vitest';
import { collect, EAGER, scene } from './scene.ts';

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

/** A user who may write to its own database, and read those of the tenants "a", "b" and "c". */
export async function limitedScene(server) {
  const at = await tenantScene(server.url());
  const database = ['a', 'b', 'c'].map(at.nameOf);
  const user = uniqueName('user');
  const roles = ['readWrite', ...database.map((db) => ({ role: 'read', db }))];
  await at.db.command({ createUser: user, pwd: 'secret', roles });
  const url = server.url(at.db.databaseName, { user, password: 'secret' });
  const targets = async () => {
    const match = { $match: { 'cursor.tailable': true, ns: at.pattern } };
    const open = at.client.db('admin').aggregate([{ $currentOp: { idleCursors: true, allUsers: true } }, match]);
    return [...new Set((await open.toArray()).map(({ ns }) => String(ns.split('.')[0])))].sort();
  };
  return { ...at, database, user, url, targets, openLimited: (options) => at.open({ url, ...EAGER, ...options }) };
}
