import { PortTaken, type Host } from '../hosts/host.js';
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

export interface LaunchOptions {
  program: string;
  port: number;
  args: string[];
  /** What its log says once it takes connections. */
  ready: RegExp;
  /** The signal that ends the process at once, if that is not SIGKILL. */
  endWith?: NodeJS.Signals;
}

const TIMEOUT = 90_000;

export async function startProcess(host: Host, settings: LaunchOptions): Promise<ManagedNode> {
  const { program, port, endWith = 'SIGKILL' } = settings;
  const args = [...settings.args];
  let pid = await launch(host, settings);

  async function kill(signal = endWith): Promise<void> {
    await host.signal(pid, signal);
    if (signal === 'SIGSTOP' || signal === 'SIGCONT') return;
    await until(async () => !(await host.isRunning(pid)), { timeout: TIMEOUT, message: `${program} to end` });
  }

  async function restartWith(moreArgs: string[]): Promise<void> {
    await kill();
    args.push(...moreArgs);
    pid = await launch(host, { ...settings, args });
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

/** Runs a program to its end. A host keeps no exit code, so success is read from the output. */
export async function runTool(host: Host, program: string, args: string[], success: RegExp): Promise<void> {
  const log = `${program}.log`;
  const pid = await host.spawn(program, args, log);
  await until(async () => !(await host.isRunning(pid)), { timeout: TIMEOUT, message: `${program} to end` });
  const output = await host.read(log);
  if (!success.test(output)) throw new Error(`${program} failed:\n${output}`);
}

/** Waits for the present run's log to say something. */
export async function untilLogged(host: Host, port: number, line: RegExp): Promise<void> {
  await until(async () => line.test(await host.read(logOf(port))), {
    timeout: TIMEOUT,
    message: `${line} on port ${port}`,
  });
}

function logOf(port: number): string {
  return `${port}.log`;
}

/** Waits for the server's own log to say that it is ready, since another process might have taken the port first. */
async function launch(host: Host, { program, port, args, ready, endWith }: LaunchOptions): Promise<number> {
  const logFile = logOf(port);
  const pid = await host.spawn(program, args, logFile, endWith);
  const outcome = await until(
    async () => {
      if (!(await host.isRunning(pid))) return 'ended';
      return ready.test(await host.read(logFile)) && 'ready';
    },
    { timeout: TIMEOUT },
  ).catch(() => 'was not ready in time');
  if (outcome === 'ready') return pid;

  const log = await host.read(logFile);
  const message = `${program} on port ${port} ${outcome} while starting. Its log ends:\n${tailOf(log)}`;
  throw /address already in use/i.test(log) ? new PortTaken(message) : new Error(message);
}

/** MongoDB's errors are added because dozens of lines about shutting down follow the one that gives the cause. */
function tailOf(log: string): string {
  const lines = log.trimEnd().split('\n');
  const errors = lines.slice(0, -10).filter((line) => /"s":"[EF]"/.test(line));
  return [...errors.slice(-10), ...lines.slice(-10)].join('\n');
}
