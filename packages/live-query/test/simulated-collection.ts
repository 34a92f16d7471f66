// A collection with its whole history, so that a test chooses when a read happens and where a batch of changes ends.
import { rowKey } from '../src/result/row.ts';

const digits = (number) => String(number).padStart(6, '0');

/** A version that sorts after every change of that time. */
export const versionAfter = (time) => `${digits(time)}.F`;

export class SimulatedCollection {
  /** The documents by `_id`, at each time. */
  states;
  /** The changes that have not been delivered. */
  backlog = [];

  constructor(documents, { hasImages, isSharded, changeBytes }) {
    this.states = [new Map(documents.map((document) => [document._id, document]))];
    Object.assign(this, { hasImages, isSharded, changeBytes });
  }

  get now() {
    return this.states.length - 1;
  }

  /** Each edit has an `_id`, and either fields to `set` or nothing, which deletes the document or inserts it anew. */
  commit(edits) {
    const state = new Map(this.states.at(-1));
    const isTransaction = edits.length > 1 || this.now % 3 === 0;
    this.states.push(state);
    // On a sharded cluster, some transactions can be read before the time of their changes.
    if (isTransaction && this.isSharded && edits[0]._id % 4 > 0) this.states.push(state);
    for (const [index, { _id, set, whole }] of edits.entries()) {
      const before = state.get(_id);
      const type = before ? (set ? 'update' : 'delete') : 'insert';
      const document = { insert: { _id, ...whole }, update: { ...before, ...set } }[type];
      if (document) state.set(_id, document);
      else state.delete(_id);
      this.backlog.push({
        type,
        id: _id,
        documentKey: { _id },
        document,
        before: this.hasImages ? before : undefined,
        update: set && { updatedFields: set, removedFields: [], truncatedArrays: [] },
        version: `${digits(this.now)}.${digits(index)}`,
        transactionId: isTransaction ? String(this.now) : undefined,
      });
    }
  }

  /** Without images, an update carries the document as it is by now. */
  takeBatch(size) {
    return this.backlog.splice(0, size).map((change) => {
      const { type, id, version } = change;
      const document = type === 'update' && !this.hasImages ? this.states.at(-1).get(id) : change.document;
      return {
        change,
        write: { key: rowKey('orders', id), version, document, ambiguous: false, bytes: this.changeBytes },
      };
    });
  }

  matches({ where, sort }, time = this.now) {
    return [...this.states[time].values()]
      .filter((document) => Object.entries(where).every(([name, value]) => document[name] === value))
      .sort((a, b) => (a.rank - b.rank) * sort.rank || a._id - b._id);
  }

  /** The part of `PointInTimeReads` that paged queries use. */
  reads = {
    momentOf: ({ version }) => version.split('.')[0],
    find: async (_request, { where, moment }) => ({
      isComplete: true,
      documents: where._id.$in.flatMap((id) => {
        const document = this.states[Number(moment.at)].get(id);
        return document ? [{ id, document, bson: new Uint8Array(1) }] : [];
      }),
    }),
  };
}
