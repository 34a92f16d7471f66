import { adminCommand, proveWritable } from './admin.js';
import { deploy, type Credentials, type Deployment } from './deployment.js';
import { startMembers } from './members.js';
import { startNode, type ServerNode } from './node.js';
import { address, serverUrl } from './server-url.js';

export interface ShardedClusterOptions {
  shards?: number;
  routers?: number;
}

/** `nodes` holds one node for each shard (`shard0`, `shard1`, …) and then the config server. */
export interface ShardedCluster extends Deployment {
  readonly routers: ServerNode[];
}

// A router delivers a change only once every shard has moved past it, which on an idle one takes a no-op.
const FREQUENT_NOOPS = ['--setParameter', 'periodicNoopIntervalSecs=1'];

export function startShardedCluster({ shards = 2, routers = 1 }: ShardedClusterOptions = {}): Promise<ShardedCluster> {
  return deploy(shards + 1 + routers, async (host, ports) => {
    const shardSets = ports.slice(0, shards).map((port, index) => oneNodeSet(`shard${index}`, '--shardsvr', port));
    const configSet = oneNodeSet('config-servers', '--configsvr', ports[shards]!);
    const routerPorts = ports.slice(shards + 1);
    const url = (database?: string, credentials?: Credentials) => serverUrl(routerPorts, { database, credentials });

    const members = await Promise.all(
      [...shardSets, configSet].map(({ name, role, port }) =>
        startMembers(host, name, [port], [role, ...FREQUENT_NOOPS]),
      ),
    );
    const routerNodes = await Promise.all(
      routerPorts.map((port) => startNode(host, 'mongos', port, ['--configdb', configSet.seed])),
    );
    for (const { name, seed } of shardSets) await adminCommand(url(), { addShard: seed, name });
    for (const port of routerPorts) await proveWritable(serverUrl([port]), 'majority');
    return { url, nodes: members.flat(), routers: routerNodes };
  });
}

function oneNodeSet(name: string, role: string, port: number) {
  return { name, role, port, seed: `${name}/${address(port)}` };
}
