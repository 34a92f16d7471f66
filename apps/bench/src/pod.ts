import { fork } from 'node:child_process';
import { once } from 'node:events';

export interface PodSettings {
  readonly url: string;
  readonly partitions: number;
  readonly handlerMs: number;
}

export type PodReport = { owns: number } | { handled: number };

/** A consumer in a child process, with what it has reported so far. */
export class Pod implements AsyncDisposable {
  owns: number | undefined;
  /** When each row was handled, by this process's clock. */
  readonly handledAt = new Map<number, number>();
  readonly #child;
  readonly #closed;

  constructor(settings: PodSettings) {
    this.#child = fork(new URL('pod-process.js', import.meta.url), [JSON.stringify(settings)]);
    this.#closed = once(this.#child, 'close');
    this.#child.on('message', (report: PodReport) => {
      if ('owns' in report) this.owns = report.owns;
      else this.handledAt.set(report.handled, performance.now());
    });
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    this.#child.kill(signal);
    await this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.end('SIGKILL');
  }
}
