import { ClientError } from './client-error.js';
import { LONGEST_TIMER_MS, type Backoff } from './timing.js';
import { isObject } from './values.js';

type HeaderFields = Readonly<Record<string, string>>;

export interface ConnectOptions {
  /** Connects only while the store has a subscriber, so that a store which nobody uses needs no `close()`. */
  readonly lazy?: boolean | undefined;
  /** A function is called for each attempt, so it can give a fresh token. */
  readonly headers?: HeaderFields | (() => HeaderFields | PromiseLike<HeaderFields>) | undefined;
  /** As for `fetch`. `'include'` sends cookies to another origin. */
  readonly credentials?: 'omit' | 'same-origin' | 'include' | undefined;
  /** Reverses the `serialize` option of `serveEvents`. `JSON.parse` by default. */
  readonly parse?: ((data: string) => unknown) | undefined;
  /** The wait before an attempt doubles from `min` (500) to `max` (15,000) milliseconds, less up to half. */
  readonly retry?: Partial<Backoff> | undefined;
  /** The milliseconds of silence after which a connection is dropped. By default it follows the server's `keepAlive`. */
  readonly timeout?: number | undefined;
  /** Used instead of the global `fetch`. */
  readonly fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export interface Settings extends ConnectOptions {
  readonly url: string;
  readonly retry: Backoff;
}

type Rule = readonly [expected: string, isValid: (value: unknown) => boolean];

const FUNCTION: Rule = ['a function', (value) => typeof value === 'function'];
const MILLISECONDS: Rule = [
  `a number of milliseconds from 1 to ${LONGEST_TIMER_MS}`,
  (value) => typeof value === 'number' && value >= 1 && value <= LONGEST_TIMER_MS,
];
const RULES: Record<keyof ConnectOptions, Rule> = {
  lazy: ['true or false', (value) => typeof value === 'boolean'],
  headers: ['an object of valid headers, or a function', (value) => typeof value === 'function' || areHeaders(value)],
  credentials: [
    '"omit", "same-origin" or "include"',
    (value) => value === 'omit' || value === 'same-origin' || value === 'include',
  ],
  parse: FUNCTION,
  retry: ['an object', isObject],
  timeout: MILLISECONDS,
  fetch: FUNCTION,
};

/** Throws `INVALID_OPTIONS`. No message repeats a value, since a URL or a header may hold a token. */
export function settingsOf(url: string | URL, options: ConnectOptions): Settings {
  if (!isObject(options as unknown)) throw invalid('The options of connect() must be an object.');
  check(options, RULES, '');
  check(options.retry ?? {}, { min: MILLISECONDS, max: MILLISECONDS }, 'retry.');
  const { min = Math.min(500, options.retry?.max ?? Infinity), max = Math.max(15_000, min) } = options.retry ?? {};
  if (min > max) throw invalid('retry.min must not be greater than retry.max.');
  return { ...options, url: checkUrl(url, options), retry: { min, max } };
}

function check(options: object, rules: Record<string, Rule>, prefix: string): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      const known = Object.keys(rules).map((each) => prefix + each);
      throw invalid(`connect() has no option "${prefix}${name}". It has ${known.join(', ')}.`);
    }
    const [expected, isValid] = rules[name]!;
    if (value !== undefined && !isValid(value)) throw invalid(`${prefix}${name} must be ${expected}.`);
  }
}

function checkUrl(url: unknown, { lazy, fetch }: ConnectOptions): string {
  const text = url instanceof URL ? url.href : url;
  const parsed = typeof text === 'string' && text.trim() !== '' && attempt(() => new URL(text, 'http://localhost'));
  if (!parsed || !/^https?:$/.test(parsed.protocol)) throw invalid('connect() needs an http or https URL, or a path.');
  if (parsed.username || parsed.password) throw invalid('The URL must not hold credentials. Send them in headers.');
  // A lazy store may be made while a page is rendered on a server, where it never connects.
  if (!lazy && !fetch && !('location' in globalThis) && !attempt(() => new URL(text))) {
    throw invalid('Outside a browser, connect() needs an absolute URL. To render on a server, set lazy: true.');
  }
  return text;
}

function areHeaders(value: unknown): boolean {
  if (!isObject(value) || Object.values(value).some((each) => typeof each !== 'string')) return false;
  return attempt(() => new Headers(value as HeaderFields)) !== undefined;
}

function attempt<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}

const invalid = (message: string) => new ClientError('INVALID_OPTIONS', message);
