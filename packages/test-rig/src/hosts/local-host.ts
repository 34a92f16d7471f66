import { fork } from 'node:child_process';
import { chown, cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from '../tools/until.js';
import type { Account, Host } from './host.js';
import type { SupervisorReport, SpawnRequest } from './supervisor.js';

export async function openLocalHost(programs: Record<string, string | undefined>, account?: Account): Promise<Host> {
  // It is detached, so that Ctrl-C or a kill of the whole process group leaves the supervisor alive to clean up.
  const supervisor = fork(fileURLToPath(new URL('supervisor.js', import.meta.url)), {
    detached: true,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const reports: SupervisorReport[] = [];
  const running = new Set<number>();
  let ended = false;
  let requests = 0;

  supervisor.on('message', (report: SupervisorReport) => {
    reports.push(report);
    if (report.type === 'spawned') running.add(report.pid);
    if (report.type === 'exited') running.delete(report.pid);
  });
  for (const event of ['exit', 'error']) {
    supervisor.on(event, () => {
      ended = true;
      running.clear();
    });
  }

  const reported = <T extends SupervisorReport>(matches: (report: SupervisorReport) => report is T) =>
    until(() => {
      if (ended) throw new Error('The process that supervises the servers has ended.');
      return reports.find(matches);
    });

  const { directory } = await reported((report) => report.type === 'ready');

  async function giveToAccount(path: string): Promise<void> {
    if (account) await chown(join(directory, path), account.uid, account.gid);
  }
  await giveToAccount('.');

  return {
    address: '127.0.0.1',
    makeDirectory: (path) => mkdir(join(directory, path)).then(() => giveToAccount(path)),
    async copyDirectory(from, to) {
      await rm(join(directory, to), { recursive: true, force: true });
      await cp(join(directory, from), join(directory, to), { recursive: true });
    },
    writeSecret: (path, text) =>
      writeFile(join(directory, path), text, { mode: 0o600 }).then(() => giveToAccount(path)),
    read: (path) => readFile(join(directory, path), 'utf8'),

    async spawn(program, args, log, endWith = 'SIGKILL') {
      const file = programs[program];
      if (!file) throw new Error(`This needs ${program}, beside ${Object.values(programs)[0]} or on the PATH.`);
      const id = requests++;
      supervisor.send({ id, file, args, log, endWith, account } satisfies SpawnRequest, () => {});
      const answer = await reported(
        (report): report is Extract<SupervisorReport, { id: number }> => 'id' in report && report.id === id,
      );
      if (answer.type === 'refused') throw new Error(`Could not run ${file}: ${answer.reason}`);
      return answer.pid;
    },

    isRunning: async (pid) => running.has(pid),

    async signal(pid, signal) {
      try {
        if (running.has(pid)) process.kill(pid, signal);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
    },

    async close() {
      if (supervisor.connected) supervisor.disconnect();
      await until(() => ended, { timeout: 60_000, message: 'the servers to end' });
    },
  };
}
