import { randomBytes } from 'node:crypto';
import { adminCommand, proveWritable } from './admin.js';
import { deploy, type Credentials, type Deployment } from './deployment.js';
import { startMembers } from './members.js';
import { snapshotDisks } from './node.js';
import { serverUrl } from './server-url.js';

export interface ReplicaSetOptions {
  members?: number;
  /** How many of the members, the last ones, are arbiters. */
  arbiters?: number;
  /** An oplog that `rollOplog` can roll in about a second. */
  smallOplog?: boolean;
  /** Requires a login. `url()` then carries a root user. */
  auth?: boolean;
  name?: string;
  /** `false`: the server's own election timeout of 10 s, in place of 3 s. */
  quickElections?: boolean;
  /** `false`: no secondary syncs from another, so a test can hold one back without holding back the rest. */
  chaining?: boolean;
  /** More arguments for each `mongod`. */
  args?: string[];
  /** Gives the port under which the set knows a member, such as that of a proxy in front of it. */
  advertise?: (port: number) => Promise<number>;
}

export interface ReplicaSet extends Deployment {
  /**
   * Copies every member's files, in place of any earlier copy. Returns a function that restores those copies, and
   * resolves once the set takes writes again.
   */
  snapshotDisks(): Promise<() => Promise<void>>;
}

// The oplog is cut only up to the last checkpoint, so checkpoints must be frequent too.
const SMALL_OPLOG = ['--oplogSize', '1', '--syncdelay', '1'];

export function startReplicaSet(options: ReplicaSetOptions = {}): Promise<ReplicaSet> {
  const { members = 1, arbiters = 0, smallOplog = false, auth = false, name = 'rs0', args = [] } = options;
  const root = auth ? { user: 'root', password: randomBytes(12).toString('hex'), authSource: 'admin' } : undefined;

  return deploy(members, async (host, ownPorts) => {
    const ports = options.advertise ? await Promise.all(ownPorts.map(options.advertise)) : ownPorts;
    const nodes = await startMembers(host, name, ownPorts, {
      ...options,
      args: [...(smallOplog ? SMALL_OPLOG : []), ...args],
      advertised: ports,
    });
    const openUrl = serverUrl(ports, { options: { replicaSet: name } });
    const url = (database?: string, credentials: Credentials | undefined = root) =>
      serverUrl(ports, { database, credentials, options: { replicaSet: name } });

    await proveWritable(openUrl, members - arbiters);
    if (root) {
      // The user is created before authentication is turned on, because the localhost exception does not apply to
      // connections into a container.
      const writeConcern = { w: members - arbiters, j: true };
      await adminCommand(openUrl, { createUser: root.user, pwd: root.password, roles: ['root'], writeConcern });
      await host.writeSecret('key', randomBytes(24).toString('hex'));
      await Promise.all(nodes.map((node) => node.restartWith(['--keyFile', 'key'])));
    }
    await proveWritable(url(), 'majority');
    return {
      url,
      nodes,
      async snapshotDisks() {
        const restore = await snapshotDisks(host, nodes);
        return () => restore().then(() => proveWritable(url(), 'majority'));
      },
    };
  });
}
