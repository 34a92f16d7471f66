import type { Write } from './result/write.js';
import { Router } from './router.js';
import type { SharedQuery } from './shared-query.js';

/** Passes writes to those of some queries that they may concern. */
export class Dispatcher {
  readonly router = new Router<SharedQuery>();
  readonly fetching = new Set<SharedQuery>();

  /** `always` are queries that get every write. The others are found by the router. */
  dispatch(writes: Iterable<Write>, always: readonly SharedQuery[] = []): void {
    const toAll = new Set([...this.fetching, ...always]);
    const touched = new Set(always);
    for (const write of writes) {
      const { key, document, previous } = write;
      const affected = this.router.affected(key, previous === 'same' ? undefined : document);
      if (typeof previous === 'object')
        for (const query of this.router.affected(key, previous.document)) affected.add(query);
      for (const query of toAll) query.accept(write);
      for (const query of affected) {
        if (!toAll.has(query)) query.accept(write);
        touched.add(query);
      }
    }
    for (const query of touched) if (!this.fetching.has(query)) query.publish();
  }
}
