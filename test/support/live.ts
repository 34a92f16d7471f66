import { until } from '@tailrace/test-rig';
import { expect } from 'vitest';

/** Reads a live query's events as a page would, and refuses any that make no sense or say nothing. */
export function replay(query, pace) {
  const events = [];
  const rows = [];
  let [failure, total] = [];

  function apply(event) {
    const ready = events.some(({ type }) => type === 'ready');
    expect(ready ? ['added', 'changed', 'removed', 'total'] : ['added', 'total', 'ready']).toContain(event.type);
    events.push(event);
    if (event.type === 'ready') return;
    if (event.type === 'total') {
      expect(event.total).not.toBe(total);
      return void (total = event.total);
    }
    const at = rows.findIndex(({ key }) => key === event.key);
    expect(at < 0).toBe(event.type === 'added');
    const [row = { key: event.key, document: { ...event.document } }] = at < 0 ? [] : rows.splice(at, 1);
    if (event.type === 'removed') return;
    const place = event.after === undefined ? at : rows.findIndex(({ key }) => key === event.after) + 1;
    rows.splice(place < 0 ? rows.length : place, 0, row);
    if (event.type === 'added') return;
    expect(Object.keys(event.fields).length + event.cleared.length > 0 || 'after' in event).toBe(true);
    for (const [name, value] of Object.entries(event.fields)) expect(row.document[name]).not.toStrictEqual(value);
    Object.assign(row.document, event.fields);
    for (const name of event.cleared) delete row.document[name];
  }

  const ended = (async () => {
    for await (const event of query) {
      apply(event);
      await pace?.();
    }
  })().catch((error) => (failure = error));

  const documents = () => {
    if (failure) throw failure;
    return rows.map(({ document }) => document);
  };
  const brief = () => events.map(({ type, id, total }) => (type === 'ready' ? type : `${type} ${id ?? total}`));
  return {
    events,
    ended,
    documents,
    total: () => total,
    /** The events after `ready` in short, once the marker is among them. */
    async upTo(marker) {
      await until(() => documents() && brief().includes(marker), { message: `no event "${marker}"` });
      return brief().slice(brief().indexOf('ready') + 1);
    },
  };
}
