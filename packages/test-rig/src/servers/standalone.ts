import { proveWritable } from './admin.js';
import { deploy, type Credentials, type Deployment } from './deployment.js';
import { startNode } from './node.js';
import { serverUrl } from './server-url.js';

export function startStandalone(): Promise<Deployment> {
  return deploy(1, async (host, ports) => {
    const nodes = await Promise.all(ports.map((port) => startNode(host, 'mongod', port, [])));
    const url = (database?: string, credentials?: Credentials) => serverUrl(ports, { database, credentials });
    await proveWritable(url(), 'majority');
    return { url, nodes };
  });
}
