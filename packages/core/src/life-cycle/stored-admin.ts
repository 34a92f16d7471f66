import { AbortScope } from '../async/abort-scope.js';
import { requireCapability, type Capable } from '../capabilities/capability.js';
import { Checkpoints, type AdminRequest } from '../capabilities/checkpoints.js';
import { Peers } from '../capabilities/peers.js';
import type { Notify } from '../contracts/notice.js';
import type { Start } from '../contracts/position.js';
import { quote } from '../errors/describe.js';
import { TailraceError } from '../errors/tailrace-error.js';
import { checkKeys } from '../options/check.js';
import { withDeadline } from './deadline.js';
import { checkPartitions, checkStart } from './subscription-options.js';
import type { Admin } from './subscription.js';

/** The operations on what is stored for an id. They know nothing of a run in this process. */
export function storedAdmin(feed: Capable, id: string, notify: Notify, closed: AbortSignal): Admin {
  async function ask<T>(name: string, call: (checkpoints: Checkpoints, request: AdminRequest) => Promise<T>) {
    const what = `${name}() of ${quote(id)}`;
    const checkpoints = requireCapability(feed, Checkpoints, what);
    using scope = new AbortScope(closed);
    return await withDeadline(what, scope, notify, (notify) => call(checkpoints, { id, signal: scope.signal, notify }));
  }

  return {
    async describe() {
      const description = await ask('describe', (checkpoints, request) => checkpoints.describe(request));
      if (!description) throw unknownId(id);
      return description;
    },
    async reset(options) {
      const to = resetTarget(options);
      await ask('reset', (checkpoints, request) => checkpoints.reset(request, to));
    },
    async repartition(count) {
      checkRepartition(feed, count);
      await ask('repartition', (checkpoints, request) => checkpoints.repartition(request, count));
    },
    forget: () => ask('forget', (checkpoints, request) => checkpoints.forget(request)),
  };
}

export function resetTarget(options: { to: Start }): Start {
  checkKeys('reset', options, ['to']);
  return checkStart('reset({ to })', options.to);
}

export function checkRepartition(feed: Capable, count: number): void {
  if (checkPartitions('The number of partitions', count) > 1) requireCapability(feed, Peers, 'More than one partition');
}

export function unknownId(id: string): TailraceError {
  const message = `Nothing is stored for ${quote(id)}. Check the id, the database and the store, or subscribe first.`;
  return new TailraceError('UNKNOWN_ID', message);
}
