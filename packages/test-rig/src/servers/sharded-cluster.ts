import { requireProject } from '../test-project.js';
import { adminCommand, proveWritable } from './admin.js';
import { deploy, type Credentials, type Deployment } from './deployment.js';
import { startMembers } from './members.js';
import { startNode } from './node.js';
import type { ServerNode } from './server-process.js';
import { address, serverUrl } from './server-url.js';

export interface ShardedClusterOptions {
  shards?: number;
  routers?: number;
  /** Nodes in each shard, or a list with each shard's own number. */
  members?: number | number[];
  /** `false`: an idle shard writes a no-op every 10 s, as by default, in place of every second. */
  frequentNoops?: boolean;
  /** As for a replica set. */
  chaining?: boolean;
  /** More arguments for each `mongos`. */
  routerArgs?: string[];
  /** More arguments for each shard's `mongod`. */
  shardArgs?: string[];
  /** More arguments for the config server. */
  configArgs?: string[];
}

/** `nodes` holds the nodes of each shard (`shard0`, `shard1`, …) and then the config server. */
export interface ShardedCluster extends Deployment {
  readonly routers: ServerNode[];
}

// A router delivers a change only once every shard has moved past it, which on an idle one takes a no-op.
const FREQUENT_NOOPS = ['--setParameter', 'periodicNoopIntervalSecs=1'];

export async function startShardedCluster(options: ShardedClusterOptions = {}): Promise<ShardedCluster> {
  // Not every way of installing mongod brings a mongos.
  requireProject('services', 'mongos');
  const { shards = 2, routers = 1, members: each = 1, routerArgs = [], shardArgs = [], configArgs = [] } = options;
  const sizes = Array.isArray(each) ? each : Array<number>(shards).fill(each);
  const shardNodes = sizes.reduce((sum, size) => sum + size, 0);
  return deploy(shardNodes + 1 + routers, async (host, ports) => {
    const free = [...ports];
    const shardSets = sizes.map((size, index) =>
      setOf(`shard${index}`, ['--shardsvr', ...shardArgs], free.splice(0, size)),
    );
    const configSet = setOf('config-servers', ['--configsvr', ...configArgs], free.splice(0, 1));
    const routerPorts = free;
    const url = (database?: string, credentials?: Credentials) => serverUrl(routerPorts, { database, credentials });

    const members = await Promise.all(
      [...shardSets, configSet].map(({ name, args, ports }) =>
        startMembers(host, name, ports, {
          args: [...args, ...(options.frequentNoops === false ? [] : FREQUENT_NOOPS)],
          chaining: options.chaining,
        }),
      ),
    );
    const routerNodes = await Promise.all(
      routerPorts.map((port) => startNode(host, 'mongos', port, ['--configdb', configSet.seed, ...routerArgs])),
    );
    for (const { name, seed } of shardSets) await adminCommand(url(), { addShard: seed, name });
    for (const port of routerPorts) await proveWritable(serverUrl([port]), 'majority');
    return { url, nodes: members.flat(), routers: routerNodes };
  });
}

function setOf(name: string, args: string[], ports: number[]) {
  return { name, args, ports, seed: `${name}/${ports.map(address).join(',')}` };
}
