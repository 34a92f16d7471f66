import { findRuntime } from '../finding/find-runtime.js';
import { PortTaken, type Host } from '../hosts/host.js';
import { openLocalHost } from '../hosts/local-host.js';
import { freePorts } from './free-ports.js';
import type { ServerNode } from './node.js';

export interface Credentials {
  user: string;
  password: string;
  /** Where the user was created. As in any MongoDB URL, it defaults to the URL's database, and then to `admin`. */
  authSource?: string;
}

export interface Deployment extends AsyncDisposable {
  url(database?: string, credentials?: Credentials): string;
  readonly nodes: ServerNode[];
  /** Ends the servers and removes their data. May be called again. */
  stop(): Promise<void>;
}

const ATTEMPTS = 5;

/** Leaves nothing behind when `build` fails, and begins again on other ports when one was taken meanwhile. */
export async function deploy<T extends Pick<Deployment, 'url' | 'nodes'>>(
  portCount: number,
  build: (host: Host, ports: number[]) => Promise<T>,
): Promise<T & Deployment> {
  for (let attempt = 1; ; attempt++) {
    const ports = await freePorts(portCount);
    let host: Host | undefined;
    let stopping: Promise<void> | undefined;
    const stop = async () => (stopping ??= host?.close());
    try {
      host = await openHost(ports);
      return { ...(await build(host, ports)), stop, [Symbol.asyncDispose]: stop };
    } catch (error) {
      await stop();
      if (!(error instanceof PortTaken) || attempt === ATTEMPTS) throw error;
    }
  }
}

async function openHost(ports: number[]): Promise<Host> {
  const runtime = await findRuntime();
  if (runtime !== 'docker') return openLocalHost(runtime);
  const { openDockerHost } = await import('../hosts/docker-host.js');
  return openDockerHost(ports);
}
