import { startReplicaSet, startShardedCluster, type ServerNode } from '@tailrace/test-rig';
import { DATABASE, type Mode } from '../settings.js';

export const RETENTION_HOURS = 24;
export const MEMBERS = 3;
const OPLOG = ['--oplogSize', '1', '--oplogMinRetentionHours', String(RETENTION_HOURS), '--syncdelay', '10'];

export interface Servers {
  readonly url: string;
  /** The members of the set that holds elections, and then the other shard's one member. */
  readonly dataNodes: readonly ServerNode[];
  readonly routers: readonly ServerNode[];
  readonly configServers: readonly ServerNode[];
  stop(): Promise<void>;
}

/** Gives the port under which clients reach the server on `port`. */
type Advertise = (port: number) => Promise<number>;

export function startServers(mode: Mode, advertise: Advertise): Promise<Servers> {
  return mode === 'sharded' ? startShards(advertise) : startSet(advertise);
}

async function startSet(advertise: Advertise): Promise<Servers> {
  const set = await startReplicaSet({ members: MEMBERS, advertise, args: OPLOG });
  return { url: set.url(DATABASE), dataNodes: set.nodes, routers: [], configServers: [], stop: () => set.stop() };
}

async function startShards(advertise: Advertise): Promise<Servers> {
  const cluster = await startShardedCluster({
    members: [MEMBERS, 1],
    routers: 2,
    // A chunk cannot return to a shard that still has its old copy, which is kept for 15 minutes by default.
    shardArgs: [...OPLOG, ...parameters('orphanCleanupDelaySecs=0')],
    // By default a resharding takes at least five minutes, and is given up if it blocks writes for five seconds.
    configArgs: parameters(
      'reshardingMinimumOperationDurationMillis=0',
      'reshardingCriticalSectionTimeoutMillis=60000',
    ),
  });
  const ports = await Promise.all(cluster.routers.map(({ port }) => advertise(port)));
  return {
    url: `mongodb://${ports.map((port) => `127.0.0.1:${port}`).join()}/${DATABASE}`,
    dataNodes: cluster.nodes.slice(0, -1),
    routers: cluster.routers,
    configServers: cluster.nodes.slice(-1),
    stop: () => cluster.stop(),
  };
}

const parameters = (...all: string[]) => all.flatMap((parameter) => ['--setParameter', parameter]);
