import { findStoreServer, type StoreServerSpec } from '../finding/find-store-server.js';
import type { Host } from '../hosts/host.js';
import { onNewHost, type StoreServer } from './on-new-host.js';
import { runTool, startProcess, untilLogged, type ServerNode } from './server-process.js';

export interface RedisOptions {
  /** Three primaries that share the key slots. */
  cluster?: boolean;
}

const REDIS: StoreServerSpec = {
  name: 'Redis',
  conda: { name: 'redis-server', version: '8', program: 'redis-server' },
  tool: 'redis-cli',
  // Redis 7 is the first that has `cluster-port`.
  oldestMajor: 7,
  image: { name: 'redis:8', directory: '/data' },
};
const CLUSTER_SIZE = 3;

export async function startRedis({ cluster = false }: RedisOptions = {}): Promise<StoreServer> {
  const size = cluster ? CLUSTER_SIZE : 1;
  return onNewHost(await findStoreServer(REDIS), cluster ? 2 * size : 1, async (host, allPorts) => {
    const ports = allPorts.slice(0, size);
    const nodes = await Promise.all(ports.map((port, index) => startNode(host, port, allPorts[size + index])));

    async function writable(): Promise<void> {
      if (cluster) await Promise.all(ports.map((port) => untilLogged(host, port, /Cluster state changed: ok/)));
    }

    if (cluster) {
      const addresses = ports.map((port) => `127.0.0.1:${port}`);
      await runTool(
        host,
        'redis-cli',
        ['--cluster', 'create', ...addresses, '--cluster-yes'],
        /All 16384 slots covered/,
      );
    }
    await writable();

    const port = ports[0]!;
    return {
      url: `redis://127.0.0.1:${port}`,
      port,
      async kill() {
        await Promise.all(nodes.map((node) => node.kill()));
      },
      async restart() {
        await Promise.all(nodes.map((node) => node.restart()));
        await writable();
      },
    };
  });
}

async function startNode(host: Host, port: number, busPort: number | undefined): Promise<ServerNode> {
  const dir = `data-${port}`;
  await host.makeDirectory(dir);
  const settings = {
    port,
    dir,
    bind: host.address,
    // Protected mode would refuse the connections that Docker forwards from loopback.
    'protected-mode': 'no',
    appendonly: 'yes',
    appendfsync: 'always',
    ...(busPort && { 'cluster-enabled': 'yes', 'cluster-port': busPort }),
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  return startProcess(host, { program: 'redis-server', port, args, ready: /Ready to accept connections/ });
}
