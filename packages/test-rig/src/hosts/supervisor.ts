// The supervisor is a child process that owns one deployment's servers and scratch directory, and removes both when its
// IPC channel closes. The kernel closes that channel however the parent ends, even by kill -9.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Account } from './host.js';

export interface SpawnRequest {
  id: number;
  file: string;
  args: string[];
  log: string;
  endWith: NodeJS.Signals;
  account?: Account;
}

export type SupervisorReport =
  | { type: 'ready'; directory: string }
  | { type: 'spawned'; id: number; pid: number }
  | { type: 'refused'; id: number; reason: string }
  | { type: 'exited'; pid: number };

const servers = new Map<ChildProcess, NodeJS.Signals>();
let ending = false;

for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, () => void end());
process.on('message', start);

const directory = mkdtempSync(join(tmpdir(), 'tailrace-rig-'));
if (process.connected) report({ type: 'ready', directory });
else void end();

function report(message: SupervisorReport): void {
  // Without a callback, a send to a parent that has just died would crash the supervisor before it cleans up.
  process.send?.(message, () => {});
}

function start({ id, file, args, log, endWith, account }: SpawnRequest): void {
  if (ending) return;
  const refuse = (error: unknown) => report({ type: 'refused', id, reason: String(error) });
  try {
    const output = openSync(join(directory, log), 'w');
    const server = spawn(file, args, { ...account, cwd: directory, stdio: ['ignore', output, output] }).on(
      'error',
      refuse,
    );
    closeSync(output);
    const { pid } = server;
    if (pid === undefined) return;
    servers.set(server, endWith);
    server.on('exit', () => {
      servers.delete(server);
      report({ type: 'exited', pid });
    });
    report({ type: 'spawned', id, pid });
  } catch (error) {
    refuse(error);
  }
}

async function end(): Promise<void> {
  if (ending) return;
  ending = true;
  const exits = [...servers.keys()].map((server) => once(server, 'exit'));
  for (const [server, endWith] of servers) {
    server.kill(endWith);
    // A frozen process acts on no other signal until it wakes.
    if (endWith !== 'SIGKILL') server.kill('SIGCONT');
  }
  await Promise.allSettled(exits);
  rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  process.exit();
}
