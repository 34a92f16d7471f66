import { messaging } from '@tailrace/messaging';
import { until } from '@tailrace/test-rig';
import { scene } from './scene.ts';

/** A scratch database, on which each call of `join` opens a Tailrace and a bus, as another process would. */
export async function services(serverUrl?: string) {
  const base = await scene(serverUrl);
  async function join(options = {}, tailraceOptions = {}) {
    const tailrace = await base.open(tailraceOptions);
    return Object.assign(await messaging(tailrace, options), { tailrace });
  }
  return { ...base, join, stored: base.db.collection('tailrace_messages') };
}

/** Listens, and collects what comes. */
export async function hear(bus, topic, options = {}) {
  const messages = [];
  const subscription = await bus.listen(topic, (given) => void messages.push(...[given].flat()), options);
  const payloads = () => messages.map(({ payload }) => payload);
  return {
    subscription,
    messages,
    payloads,
    /** The payloads, once the marker is among them. */
    upTo: async (marker) => {
      await until(() => payloads().includes(marker), { message: `no message ${marker}` });
      return payloads();
    },
  };
}

export async function toArray(iterable) {
  const all = [];
  for await (const each of iterable) all.push(each);
  return all;
}

/** Resolves with the error, or with the value. */
export const outcomeOf = (promise) => promise.catch((error) => error);
