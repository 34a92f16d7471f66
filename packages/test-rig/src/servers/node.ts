import { PortTaken, type Host, type ServerProgram } from '../hosts/host.js';
import { until } from '../tools/until.js';

export interface ServerNode {
  readonly port: number;
  /** Changes at each restart. */
  readonly pid: number;
  /** SIGKILL by default. Resolves once the process has ended, except for SIGSTOP and SIGCONT. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Kills the process if it runs, and starts it on the same port and data. Resolves once it takes connections. */
  restart(): Promise<void>;
}

export interface ManagedNode extends ServerNode {
  restartWith(moreArgs: string[]): Promise<void>;
}

const WAITING_FOR_CONNECTIONS = /"id":23016\b/;
const TIMEOUT = 90_000;

export async function startNode(
  host: Host,
  program: ServerProgram,
  port: number,
  ownArgs: string[],
): Promise<ManagedNode> {
  const args = ['--port', String(port), ...host.networkArgs, ...standardArgs(program, port), ...ownArgs];
  if (program === 'mongod') await host.makeDirectory(dataDirectory(port));
  let pid = await launch(host, program, port, args);

  async function kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    await host.signal(pid, signal);
    if (signal === 'SIGSTOP' || signal === 'SIGCONT') return;
    await until(async () => !(await host.isRunning(pid)), { timeout: TIMEOUT, message: `${program} to end` });
  }

  async function restartWith(moreArgs: string[]): Promise<void> {
    await kill();
    args.push(...moreArgs);
    pid = await launch(host, program, port, args);
  }

  return {
    port,
    get pid() {
      return pid;
    },
    kill,
    restart: () => restartWith([]),
    restartWith,
  };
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

/** Goes by the server's own log: whatever answers on the port might be another process that took it first. */
async function launch(host: Host, program: ServerProgram, port: number, args: string[]): Promise<number> {
  const logFile = `${port}.log`;
  const pid = await host.spawn(program, args, logFile);
  const outcome = await until(
    async () => {
      if (!(await host.isRunning(pid))) return 'ended';
      return WAITING_FOR_CONNECTIONS.test(await host.read(logFile)) && 'ready';
    },
    { timeout: TIMEOUT },
  ).catch(() => 'was not ready in time');
  if (outcome === 'ready') return pid;

  const log = await host.read(logFile);
  const message = `${program} on port ${port} ${outcome} while starting. Its log ends:\n${tailOf(log)}`;
  throw /address already in use/i.test(log) ? new PortTaken(message) : new Error(message);
}

/** Errors are added because dozens of lines about shutting down follow the one that gives the cause. */
function tailOf(log: string): string {
  const lines = log.trimEnd().split('\n');
  const errors = lines.slice(0, -10).filter((line) => /"s":"[EF]"/.test(line));
  return [...errors.slice(-10), ...lines.slice(-10)].join('\n');
}
