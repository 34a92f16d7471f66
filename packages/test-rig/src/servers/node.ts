import type { Host } from '../hosts/host.js';
import { startProcess, type ManagedNode } from './server-process.js';

type ServerProgram = 'mongod' | 'mongos';

const WAITING_FOR_CONNECTIONS = /"id":23016\b/;

export async function startNode(
  host: Host,
  program: ServerProgram,
  port: number,
  ownArgs: string[],
): Promise<ManagedNode> {
  const network = ['--bind_ip', host.address, ...(process.platform === 'win32' ? [] : ['--nounixsocket'])];
  const args = ['--port', String(port), ...network, ...standardArgs(program, port), ...ownArgs];
  if (program === 'mongod') await host.makeDirectory(dataDirectory(port));
  return startProcess(host, { program, port, args, ready: WAITING_FOR_CONNECTIONS });
}

function dataDirectory(port: number): string {
  return `data-${port}`;
}

function standardArgs(program: ServerProgram, port: number): string[] {
  // By default a server lingers for 15 s after SIGTERM.
  const linger = `${program === 'mongod' ? 'shutdown' : 'mongosShutdown'}TimeoutMillisForSignaledShutdown=100`;
  const parameters = ['enableTestCommands=1', 'diagnosticDataCollectionEnabled=false', linger];
  const storage = program === 'mongod' ? ['--dbpath', dataDirectory(port), '--wiredTigerCacheSizeGB', '0.25'] : [];
  return [...storage, ...parameters.flatMap((parameter) => ['--setParameter', parameter])];
}
