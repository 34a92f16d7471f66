import type { Host } from '../hosts/host.js';
import { adminCommand } from './admin.js';
import { startNode } from './node.js';
import type { ManagedNode } from './server-process.js';
import { address, serverUrl } from './server-url.js';

interface MemberOptions {
  readonly args: string[];
  /** The ports under which the set knows its members. */
  readonly advertised?: number[];
  readonly arbiters?: number;
  readonly quickElections?: boolean;
  readonly chaining?: boolean;
}

/** Starts one replica set's members and initiates it. An election may still be under way. */
export async function startMembers(
  host: Host,
  name: string,
  ports: number[],
  { args, advertised = ports, arbiters = 0, quickElections = true, chaining = true }: MemberOptions,
): Promise<ManagedNode[]> {
  const nodes = await Promise.all(ports.map((port) => startNode(host, 'mongod', port, ['--replSet', name, ...args])));
  await adminCommand(serverUrl(ports.slice(0, 1), { options: { directConnection: 'true' } }), {
    replSetInitiate: {
      _id: name,
      configsvr: args.includes('--configsvr'),
      members: advertised.map((port, _id) => ({
        _id,
        host: address(port),
        arbiterOnly: _id >= ports.length - arbiters,
      })),
      settings: {
        chainingAllowed: chaining,
        ...(quickElections && { electionTimeoutMillis: 3000, heartbeatIntervalMillis: 500 }),
      },
    },
  });
  return nodes;
}
