import type { Stoppable } from './on-new-host.js';

/** A Redis or a PostgreSQL. On a cluster, `url` and `port` are the first node's, and the rest act on all nodes. */
export interface StoreServer extends Stoppable {
  readonly url: string;
  readonly port: number;
  /** A crash. Resolves once the server has ended. */
  kill(): Promise<void>;
  /** Kills the server if it runs, and starts it on the same port and data. Resolves once it takes writes. */
  restart(): Promise<void>;
}
