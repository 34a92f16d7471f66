import type { Host } from '../hosts/host.js';
import { startProcess, type ManagedNode, type ServerNode } from './server-process.js';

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

/** Copies the nodes' files as a disk snapshot would. Returns a function that restarts the nodes on those copies. */
export async function snapshotDisks(host: Host, nodes: readonly ServerNode[]): Promise<() => Promise<void>> {
  const copyOf = (port: number) => `snapshot-${port}`;
  const onEach = (step: (node: ServerNode) => Promise<void>) => Promise.all(nodes.map(step));
  await onEach((node) => node.kill('SIGSTOP'));
  try {
    await onEach(({ port }) => host.copyDirectory(dataDirectory(port), copyOf(port)));
  } finally {
    await onEach((node) => node.kill('SIGCONT'));
  }
  return async () => {
    await onEach((node) => node.kill());
    await onEach(({ port }) => host.copyDirectory(copyOf(port), dataDirectory(port)));
    await onEach((node) => node.restart());
  };
}

function dataDirectory(port: number): string {
  return `data-${port}`;
}

function standardArgs(program: ServerProgram, port: number): string[] {
  // By default a server lingers for 15 s after SIGTERM.
  const linger = `${program === 'mongod' ? 'shutdown' : 'mongosShutdown'}TimeoutMillisForSignaledShutdown=100`;
  const parameters = ['enableTestCommands=1', 'diagnosticDataCollectionEnabled=false', linger];
  const storage = program === 'mongod' ? storageArgs(port) : [];
  return [...storage, ...parameters.flatMap((parameter) => ['--setParameter', parameter])];
}

function storageArgs(port: number): string[] {
  // Only the tests set these. The benchmark and the example get the server's default interval and its smallest cache.
  const { TAILRACE_TEST_JOURNAL_MS: journalMs, TAILRACE_TEST_CACHE_GB: cacheGb = '0.25' } = process.env;
  const journal = journalMs ? ['--journalCommitInterval', journalMs] : [];
  return ['--dbpath', dataDirectory(port), '--wiredTigerCacheSizeGB', cacheGb, ...journal];
}
