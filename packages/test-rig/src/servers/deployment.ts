import { findRuntime } from '../finding/find-runtime.js';
import type { Host } from '../hosts/host.js';
import { requireProject } from '../test-project.js';
import { onNewHost, type Stoppable } from './on-new-host.js';
import type { ServerNode } from './server-process.js';

export interface Credentials {
  user: string;
  password: string;
  /** Where the user was created. As in any MongoDB URL, it defaults to the URL's database, and then to `admin`. */
  authSource?: string;
}

export interface Deployment extends Stoppable {
  url(database?: string, credentials?: Credentials): string;
  readonly nodes: ServerNode[];
}

const IMAGE = { name: 'mongo:8.0', directory: '/data/db' };

export async function deploy<T extends Pick<Deployment, 'url' | 'nodes'>>(
  portCount: number,
  build: (host: Host, ports: number[]) => Promise<T>,
): Promise<T & Deployment> {
  requireProject('mongodb', 'MongoDB');
  const runtime = await findRuntime();
  return onNewHost(runtime === 'docker' ? { image: IMAGE } : { programs: { ...runtime } }, portCount, build);
}
