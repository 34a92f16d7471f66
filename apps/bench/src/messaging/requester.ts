import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { AnswererSettings } from './answerer-process.js';
import type { Command } from './requester-process.js';

/** V8 is still compiling during these, on the cores that the server needs too. */
const IGNORED = 3000;

export interface Requester extends AsyncDisposable {
  /** In microseconds. */
  time(command: Command): Promise<number[]>;
}

/** Starts a requester and its answerer in processes of their own, and warms them up. */
export async function startRequester(settings: AnswererSettings): Promise<Requester> {
  const child = fork(new URL('requester-process.js', import.meta.url), [JSON.stringify(settings)]);
  const exited = once(child, 'exit');
  const failed = exited.then(([code]) => Promise.reject(new Error(`The requester has ended with code ${code}`)));

  async function time(command: Command): Promise<number[]> {
    child.send(command);
    return (await Promise.race([once(child, 'message'), failed]))[0];
  }

  await time(IGNORED);
  return {
    time,
    async [Symbol.asyncDispose]() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
