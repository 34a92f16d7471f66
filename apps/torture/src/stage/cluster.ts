import { startProxy, startReplicaSet, type ServerNode, type TcpProxy } from '@tailrace/test-rig';
import { MongoClient, type Db, type Document } from 'mongodb';
import { CONSUMERS, DATABASE } from '../names.js';
import type { Patience } from './patience.js';
import { startSwitchboard } from './switchboard.js';

export const RETENTION_HOURS = 24;
const MEMBERS = 3;
/** The run's own clients must not be what it waits for. Consumers keep the driver's defaults. */
const IMPATIENT = {
  heartbeatFrequencyMS: 500,
  minHeartbeatFrequencyMS: 100,
  connectTimeoutMS: 2500,
  serverSelectionTimeoutMS: 5000,
  socketTimeoutMS: 10_000,
};

export interface Member {
  readonly node: ServerNode;
  /** Goes through no proxy. */
  readonly client: MongoClient;
}

export interface Cluster {
  readonly members: readonly Member[];
  readonly db: Db;
  urlOf(consumer: number): string;
  proxiesOf(whom: { consumer: number; everyone: boolean }): TcpProxy[];
  /** Waits until every member has a new write, so that losing one leaves a majority. */
  primaryOfWholeSet(): Promise<Member>;
  /** Returns the former primary. */
  stepDown(): Promise<Member>;
  command(members: readonly Member[], command: Document): Promise<Document[]>;
  failPoint(members: readonly Member[], name: string, mode: 'alwaysOn' | 'off', data?: Document): Promise<unknown>;
}

const appNameOf = (consumer: number) => `torture-consumer-${consumer}`;

/** Three members, with a proxy between each of them and each consumer. */
export async function startCluster(
  patience: Patience,
  defer: (end: () => PromiseLike<unknown>) => void,
): Promise<Cluster> {
  const proxies = Array.from({ length: CONSUMERS }, (): TcpProxy[] => []);

  async function advertise(port: number): Promise<number> {
    const portsByName = new Map<string, number>();
    for (const [consumer, own] of proxies.entries()) {
      const proxy = await startProxy(port);
      defer(() => proxy.stop());
      own.push(proxy);
      portsByName.set(appNameOf(consumer), proxy.port);
    }
    const switchboard = await startSwitchboard(portsByName, port);
    defer(() => switchboard[Symbol.asyncDispose]());
    return switchboard.port;
  }

  const args = ['--oplogSize', '1', '--oplogMinRetentionHours', String(RETENTION_HOURS), '--syncdelay', '10'];
  const set = await startReplicaSet({ members: MEMBERS, advertise, args });
  // Without retries, so that an election leaves writes in doubt.
  const client = new MongoClient(set.url(), {
    ...IMPATIENT,
    retryWrites: false,
    w: 'majority',
    readConcernLevel: 'majority',
  });
  const members = set.nodes.map((node) => ({
    node,
    client: new MongoClient(`mongodb://127.0.0.1:${node.port}`, { ...IMPATIENT, directConnection: true }),
  }));
  defer(async () => {
    await set.stop();
    await Promise.allSettled([client, ...members.map((member) => member.client)].map((own) => own.close()));
  });
  const db = client.db(DATABASE);

  const command: Cluster['command'] = (some, body) =>
    Promise.all(
      some.map((member) => patience.repeat(Object.keys(body)[0]!, () => member.client.db('admin').command(body))),
    );

  const primaryOfWholeSet = () =>
    patience.repeat('all members to replicate', async () => {
      await db.collection('roll-call').insertOne({}, { writeConcern: { w: MEMBERS, wtimeoutMS: 2000 } });
      const primary = members[(await command(members, { hello: 1 })).findIndex((hello) => hello.isWritablePrimary)];
      if (!primary) throw new Error('There is no primary');
      return primary;
    });

  return {
    members,
    db,
    command,
    primaryOfWholeSet,
    urlOf: (consumer) => `${set.url(DATABASE)}&appName=${appNameOf(consumer)}`,
    proxiesOf: ({ consumer, everyone }) => (everyone ? proxies.flat() : proxies[consumer]!),
    failPoint: (some, name, mode, data = {}) => command(some, { configureFailPoint: name, mode, data }),
    stepDown: () =>
      patience.repeat('a step-down', async () => {
        const primary = await primaryOfWholeSet();
        await primary.client.db('admin').command({ replSetStepDown: 3, secondaryCatchUpPeriodSecs: 2 });
        return primary;
      }),
  };
}
