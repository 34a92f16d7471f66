import { ClientError } from './client-error.js';
import type { ResultEvent } from './events.js';
import { isInterruption, statusAfter } from './failures.js';
import type { Settings } from './options.js';
import { openRequest } from './request.js';
import { Result } from './result.js';
import type { Snapshot } from './snapshot.js';
import { LONGEST_TIMER_MS, retryDelay } from './timing.js';
import type { Fields } from './values.js';

type Publish = (change: Partial<Snapshot<Fields>>) => void;

/** A window or a worker. In Node the global object has no events. */
const scope = globalThis as Partial<EventTarget & { navigator: { onLine?: boolean } }>;

const browserOffline = () => new ClientError('BROWSER_OFFLINE', 'The browser has lost its network.');

/**
 * Keeps one result current, over as many requests as that takes. Each method publishes last, because a subscriber may
 * call `start` or `stop` from there.
 */
export class Connection {
  readonly #settings: Settings;
  readonly #publish: Publish;
  readonly #result = new Result();
  #state: 'stopped' | 'requesting' | 'live' | 'waiting' = 'stopped';
  /** Aborts the request, or cancels the wait for the next one. */
  #cancel: (() => void) | undefined;
  #failures = 0;
  #hasBeenLive = false;

  constructor(settings: Settings, publish: Publish) {
    this.#settings = settings;
    this.#publish = publish;
  }

  /** Makes a new request at once, in place of any request or wait. */
  start(): void {
    scope.addEventListener?.('online', this.#onOnline);
    scope.addEventListener?.('offline', this.#onOffline);
    this.#failures = 0;
    this.#request();
  }

  stop(): void {
    scope.removeEventListener?.('online', this.#onOnline);
    scope.removeEventListener?.('offline', this.#onOffline);
    this.#cancel?.();
    this.#state = 'stopped';
  }

  readonly #onOnline = () => {
    if (this.#state !== 'live') this.start();
  };

  /** The attempts go on, since a browser that says it is offline can still reach a server on its own machine. */
  readonly #onOffline = () => this.#onEnd(browserOffline(), 0);

  #request(): void {
    this.#cancel?.();
    this.#state = 'requesting';
    this.#cancel = openRequest(this.#settings, {
      onEvents: (events) => this.#onEvents(events),
      onEnd: (error, retryAfter) => this.#onEnd(error, retryAfter),
    });
  }

  #onEvents(events: ResultEvent[]): void {
    for (const event of events) this.#result.apply(event);
    const whole = this.#result.read();
    if (whole) {
      this.#state = 'live';
      this.#hasBeenLive = true;
      this.#publish({ ...whole, status: 'live', loaded: true, error: undefined });
    } else if (this.#state === 'live') {
      this.#state = 'requesting';
      this.#publish({ status: 'connecting' });
    }
  }

  #onEnd(cause: ClientError, retryAfter: number): void {
    const error = isInterruption(cause) && scope.navigator?.onLine === false ? browserOffline() : cause;
    if (this.#state === 'live' && isInterruption(error)) this.#failures = 0;
    const status = statusAfter(error, this.#hasBeenLive);
    if (status === 'offline') this.#wait(retryAfter);
    else this.stop();
    this.#publish({ status, error });
  }

  #wait(retryAfter: number): void {
    this.#cancel?.();
    this.#state = 'waiting';
    const delay = retryDelay(this.#settings.retry, this.#failures++, Math.random());
    const timer = setTimeout(() => this.#request(), Math.min(retryAfter + delay, LONGEST_TIMER_MS));
    this.#cancel = () => clearTimeout(timer);
  }
}
