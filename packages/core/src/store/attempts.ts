import { onAbort } from '../async/abort.js';
import { afterRunning } from '../async/run-timer.js';

/** The attempts at one call. The first answer to any of them is the call's. */
export class Attempts<T> {
  #answer: { value: T } | undefined;
  #onAnswer: ((value: T) => void) | undefined;

  /** Rejects if this attempt does, if none has answered by the deadline, and on abort. */
  async next(call: () => Promise<T>, deadlineMs: number, signal: AbortSignal): Promise<T> {
    if (this.#answer) return this.#answer.value;
    const undo: (() => void)[] = [];
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#onAnswer = resolve;
        undo.push(
          onAbort(signal, () => reject(signal.reason)),
          afterRunning(deadlineMs, () => reject(new Error(`no answer in ${deadlineMs / 1000} s`))),
        );
        Promise.resolve(call()).then((value) => {
          this.#answer ??= { value };
          this.#onAnswer?.(value);
        }, reject);
      });
    } finally {
      for (const each of undo) each();
    }
  }
}
