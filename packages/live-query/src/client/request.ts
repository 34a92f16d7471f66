import { ClientError } from './client-error.js';
import { decodeFailure, type ResultEvent } from './events.js';
import type { Settings } from './options.js';
import { StepReader } from './step-reader.js';
import { retryAfterOf, silenceLimit } from './timing.js';

interface RequestListener {
  /** Gets the events of one or more whole steps. If it throws, the request ends with that error. */
  onEvents(events: ResultEvent[]): void;
  /** Called once, and last. `retryAfter` is the least wait that the server has asked for, in milliseconds. */
  onEnd(error: ClientError, retryAfter: number): void;
}

const EVENT_STREAM = /^text\/event-stream\s*(;|$)/i;
const JSON_TYPE = /^application\/json\s*(;|$)/i;

/**
 * Makes one request and reads its events. Returns the function that aborts it, after which the listener is not called.
 * It uses `fetch`, because an EventSource hides comments and statuses, and cannot send headers.
 */
export function openRequest(settings: Settings, listener: RequestListener): () => void {
  const controller = new AbortController();
  const { signal } = controller;
  let silence: ReturnType<typeof setTimeout> | undefined;
  let retryAfter = 0;

  function abort(): void {
    clearTimeout(silence);
    controller.abort();
  }

  function end(error: ClientError): void {
    if (signal.aborted) return;
    abort();
    listener.onEnd(error, retryAfter);
  }

  function restartSilenceTimer(keepAlive?: number): void {
    const limit = settings.timeout ?? silenceLimit(keepAlive);
    clearTimeout(silence);
    silence = setTimeout(
      () => end(new ClientError('TIMED_OUT', `The server has sent nothing for ${limit} ms.`)),
      limit,
    );
  }

  async function read(): Promise<ClientError> {
    // The user's `headers` and `fetch` may close the store, so they run only after the caller has got `abort`.
    await Promise.resolve();
    const response = await send(settings, signal);
    if (response.status !== 200 || !hasType(response, EVENT_STREAM) || !response.body) {
      retryAfter = retryAfterOf(response.headers.get('Retry-After'));
      return refusalOf(response);
    }
    const steps = new StepReader(settings.parse ?? JSON.parse);
    // Not every browser can iterate over a stream with `for await`.
    const body: ReadableStreamDefaultReader<Uint8Array> = response.body.getReader();
    while (!steps.failure) {
      const { done, value } = await body.read();
      if (done || signal.aborted) return new ClientError('DISCONNECTED', 'The server has ended the response.');
      const events = steps.push(value);
      restartSilenceTimer(steps.keepAlive);
      if (events.length > 0) listener.onEvents(events);
    }
    return steps.failure;
  }

  restartSilenceTimer();
  read().then(end, (cause: unknown) => {
    const message = 'The request has failed. Check that the server is running and allows this origin.';
    end(cause instanceof ClientError ? cause : new ClientError('DISCONNECTED', message, { cause }));
  });
  return abort;
}

async function send({ url, headers, credentials, fetch = globalThis.fetch }: Settings, signal: AbortSignal) {
  signal.throwIfAborted();
  const all = new Headers(await (typeof headers === 'function' ? headers() : headers));
  if (!all.has('Accept')) all.set('Accept', 'text/event-stream');
  signal.throwIfAborted();
  // Without `no-store`, a browser's cache can make a request wait for an earlier one to the same URL.
  const init = { headers: all, credentials, signal, cache: 'no-store' } as const;
  return fetch(url, init);
}

async function refusalOf(response: Response): Promise<ClientError> {
  const httpStatus = response.status;
  if (httpStatus === 200) {
    const message = 'The response is not text/event-stream. Check that the URL leads to serveEvents.';
    return new ClientError('NOT_EVENT_STREAM', message, { httpStatus });
  }
  const body = hasType(response, JSON_TYPE) ? await response.text().catch(() => '') : '';
  const message = `The server has answered with the status ${httpStatus}.`;
  return decodeFailure(body, httpStatus) ?? new ClientError('HTTP_ERROR', message, { httpStatus });
}

function hasType(response: Response, type: RegExp): boolean {
  return type.test(response.headers.get('Content-Type') ?? '');
}
