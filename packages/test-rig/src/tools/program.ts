import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { until, type UntilOptions } from './until.js';

export interface ProgramOptions {
  args?: string[];
  /** Added to this process's environment, less its `MONGODB_URI`. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Program extends AsyncDisposable {
  readonly pid: number;
  /** Standard output so far. It is complete once `exited` resolves. */
  readonly lines: string[];
  readonly stderr: string;
  readonly exited: Promise<Exit>;
  /** The first line, past or future, that contains the text or passes the test. Rejects if the program ends first. */
  waitForLine(wanted: string | ((line: string) => boolean), options?: Pick<UntilOptions, 'timeout'>): Promise<string>;
  send(line: string): void;
  /** SIGKILL by default. Await `exited` for the end. */
  kill(signal?: NodeJS.Signals): void;
}

/** Runs a file with this Node. */
export function startProgram(file: string | URL, { args = [], env }: ProgramOptions = {}): Program {
  const path = typeof file === 'string' ? file : fileURLToPath(file);
  // A developer's own MONGODB_URI must not lead a program under test to a real database.
  const child = spawn(process.execPath, [path, ...args], { env: { ...process.env, MONGODB_URI: undefined, ...env } });
  const lines: string[] = [];
  let stderr = '';
  let ended = false;

  createInterface({ input: child.stdout }).on('line', (line) => lines.push(line));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  // A line sent to a program that has just ended is lost, and `exited` tells why.
  child.stdin.on('error', () => {});
  child.on('error', (error) => (stderr += `${error.message}\n`));

  // 'close', unlike 'exit', comes after the last of the output.
  const exited = new Promise<Exit>((resolve) => {
    child.on('close', (code, signal) => {
      ended = true;
      resolve({ code, signal });
    });
  });

  const waitForLine: Program['waitForLine'] = async (wanted, options) => {
    const matches = typeof wanted === 'string' ? (line: string) => line.includes(wanted) : wanted;
    const message = () =>
      `a line matching ${String(wanted)}\nLast lines:\n${lines.slice(-10).join('\n')}\nStandard error:\n${stderr}`;
    let next = 0;
    const { line } = await until(
      () => {
        for (const line of lines.slice(next)) if (matches(line)) return { line };
        next = lines.length;
        if (ended) throw new Error(`${path} ended without ${message()}`);
        return undefined;
      },
      { ...options, message },
    );
    return line;
  };

  return {
    pid: child.pid ?? Number.NaN,
    lines,
    get stderr() {
      return stderr;
    },
    exited,
    waitForLine,
    send: (line) => void child.stdin.write(`${line}\n`),
    kill: (signal = 'SIGKILL') => void child.kill(signal),
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
