import { onAbort } from '../async/abort.js';
import { renewDeadline } from '../async/deadline.js';
import { setUnblockedTimeout } from '../async/timers.js';
import type { Notify } from '../contracts/notice.js';
import type { CallQueue, SentCall } from './call-queue.js';

/**
 * An attempt's deadline. It stays short for about as long as an election takes, since a call to a frozen primary hangs.
 * After `QUICK_ATTEMPTS` it doubles, so that calls do not pile up.
 */
const DEADLINE_MS = { first: 2000, longest: 30_000 };
const QUICK_ATTEMPTS = 10;
/** A call that has been queued for this long is reported with `store-waiting`. */
const QUEUED_MS = 2000;

export interface Caller {
  readonly signal: AbortSignal;
  readonly notify: Notify;
  /** This caller's calls skip the queue. The heartbeat uses it. */
  readonly urgent?: boolean;
}

/**
 * A call that answers in parts calls `keepAlive` for each part. That renews its deadline, and returns `false` once nobody is
 * waiting for the result.
 */
export type StoreCall<T> = (keepAlive: () => boolean) => Promise<T>;

/** Called when the attempt's turn has come. It makes `call`, unless nobody wants the answer any more. */
export type SendAttempt<T> = (sent: SentCall, call: StoreCall<T>) => void;

/** How an attempt reaches the store: as a call of its own, or in a batch. */
export interface Route<T> {
  readonly queue: CallQueue;
  /** How many attempts are waiting. */
  queued(): number;
  /** Returns a function that withdraws the attempt. */
  enqueue(send: SendAttempt<T>): () => void;
}

export function directRoute<T>(queue: CallQueue, call: StoreCall<T>, urgent = false): Route<T> {
  return { queue, queued: () => queue.queued, enqueue: (send) => queue.enqueue((sent) => send(sent, call), urgent) };
}

/** The attempts at one store call. The first answer to any attempt, even an overdue one, is the call's result. */
export class Attempts<T> {
  readonly #caller: Caller;
  #made = 0;
  #answer: { value: T } | undefined;
  #onAnswer: ((value: T) => void) | undefined;
  #lastPartAt = -Infinity;

  constructor(caller: Caller) {
    this.#caller = caller;
  }

  /**
   * Makes one more attempt. Rejects if this attempt does, if no attempt has answered by this one's deadline, and on
   * abort.
   */
  async next(route: Route<T>): Promise<T> {
    if (this.#answer) return this.#answer.value;
    const { signal } = this.#caller;
    const undo: (() => void)[] = [];
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#onAnswer = resolve;
        let isSent = false;
        let stopReporting: (() => void) | undefined;
        const dequeue = route.enqueue((sent, call) => {
          isSent = true;
          stopReporting?.();
          // The caller may have been aborted, or answered, earlier in this turn of the event loop.
          if (this.#isOver) sent.settled(false);
          else undo.push(this.#send(route.queue, sent, call, reject));
        });
        if (!isSent) undo.push(dequeue, (stopReporting = this.#reportWaiting(route)));
        undo.push(onAbort(signal, () => reject(signal.reason)));
      });
    } finally {
      for (const each of undo) each();
    }
  }

  get #isOver(): boolean {
    return this.#answer !== undefined || this.#caller.signal.aborted;
  }

  /** Sends an attempt. Returns a function to call when the caller stops waiting for it. */
  #send(queue: CallQueue, sent: SentCall, call: StoreCall<T>, reject: (error: unknown) => void): () => void {
    const deadlineMs = deadlineMsOf(Math.max(++this.#made, queue.probes), queue.answerMs);
    let overdueAt = performance.now() + deadlineMs;
    const onDeadline = () => {
      if (performance.now() - this.#lastPartAt < deadlineMs) {
        overdueAt = performance.now() + deadlineMs;
        stopTimer = setUnblockedTimeout(deadlineMs, onDeadline);
      } else {
        overdueAt = performance.now();
        reject(new Error(`no answer in ${deadlineMs / 1000} s`));
      }
    };
    let stopTimer = setUnblockedTimeout(deadlineMs, onDeadline);
    const keepAlive = () => {
      this.#lastPartAt = performance.now();
      renewDeadline(this.#caller.signal);
      return !this.#isOver;
    };
    (async () => call(keepAlive))().then(
      (value) => {
        renewDeadline(this.#caller.signal);
        if (!this.#isOver) this.#onAnswer?.((this.#answer = { value }).value);
        sent.settled(true);
      },
      (error: unknown) => {
        reject(error);
        sent.settled(false);
      },
    );
    return () => {
      stopTimer();
      sent.overdueAt(overdueAt);
    };
  }

  /** Reports a long wait in the queue. Returns a function that stops the reports. */
  #reportWaiting(route: Route<T>): () => void {
    const { signal, notify } = this.#caller;
    const { queue } = route;
    let { answers } = queue;
    let hasReported = false;
    const report = () => {
      timer = setTimeout(report, QUEUED_MS);
      if (queue.answers > answers) renewDeadline(signal);
      answers = queue.answers;
      if (!hasReported) notify({ type: 'store-waiting', calls: route.queued(), repeated: !queue.shouldWarn() });
      hasReported = true;
      queue.admit();
    };
    let timer = setTimeout(report, QUEUED_MS);
    return () => {
      clearTimeout(timer);
      if (!hasReported) return;
      hasReported = false;
      notify({ type: 'store-waited' });
    };
  }
}

/**
 * The deadline is at least twice what the store's last answer took, so that calls to a slow store are not repeated
 * needlessly.
 */
function deadlineMsOf(attempt: number, lastAnswerMs: number): number {
  const byAttempt = DEADLINE_MS.first * 2 ** Math.max(0, attempt - QUICK_ATTEMPTS);
  return Math.min(Math.max(byAttempt, Math.round(2 * lastAnswerMs)), DEADLINE_MS.longest);
}
