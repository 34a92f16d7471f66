import { connect } from '@tailrace/live-query/client';
import { onTestFinished, vi } from 'vitest';

export const frame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
export const OPENING = `${frame({ type: 'reset' })}: marks-steps\n\n`;
export const END_OF_STEP = ': end-of-step\n\n';
export const READY = frame({ type: 'ready' });

const named = (type, key) => ({ type, collection: 'orders', id: key, key });
export const added = (key, document, after?) => frame({ ...named('added', key), document, after });
export const changed = (key, fields, more?) => frame({ ...named('changed', key), fields, cleared: [], ...more });
export const removed = (key) => frame(named('removed', key));
export const total = (count) => frame({ type: 'total', total: count });

/** The start of a connection whose result has these documents, by key and in order. */
export function resultOf(documents) {
  const keys = Object.keys(documents);
  return OPENING + keys.map((key, at) => added(key, documents[key], keys[at - 1] ?? null)).join('') + READY;
}

/** Lets the client run until it waits for a timer or for the server. No time passes. */
export const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Connects a store to a `fetch` that the test answers. The timers are fake, and the jitter is zero. */
export async function connectToFake(options = {}) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const random = vi.spyOn(Math, 'random').mockReturnValue(0);
  const requests = [];
  const fetch = (url, init) => new Promise((resolve, reject) => requests.push(requestOf(url, init, resolve, reject)));
  const store = connect('/orders', { fetch, ...options });
  const snapshots = [];
  if (!options.lazy) store.subscribe(() => snapshots.push(store.getSnapshot()));
  onTestFinished(() => {
    store.close();
    vi.useRealTimers();
  });
  await settle();

  const act =
    (name) =>
    (...values) => {
      requests.at(-1)[name](...values);
      return settle();
    };
  return {
    store,
    snapshots,
    requests,
    random,
    now: store.getSnapshot,
    keys: () => store.getSnapshot().rows.map(({ key }) => key),
    send: act('send'),
    end: act('end'),
    answer: act('answer'),
    refuse: act('refuse'),
    /** Sends each text as a chunk of its own, without a pause between them. */
    sendChunks: act('sendChunks'),
    pass: async (ms) => {
      vi.advanceTimersByTime(ms);
      await settle();
    },
  };
}

function requestOf(url, init, resolve, reject) {
  let body;
  const stream = new ReadableStream({ start: (controller) => void (body = controller) });
  init.signal.addEventListener('abort', () => {
    reject(init.signal.reason);
    body.error(init.signal.reason);
  });
  let answered = false;
  function send(chunk) {
    if (!answered) resolve(new Response(stream, { headers: { 'Content-Type': 'text/event-stream' } }));
    answered = true;
    body.enqueue(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
  }
  return {
    url,
    ...init,
    send,
    sendChunks: (chunks) => chunks.forEach(send),
    end: () => body.close(),
    answer: (status, text = null, headers = {}) => resolve(new Response(text, { status, headers })),
    refuse: () => reject(new TypeError('fetch failed')),
  };
}
