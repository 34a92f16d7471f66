import {
  capabilities,
  Checkpoints,
  offer,
  Peers,
  Positions,
  Reachability,
  requireCapability,
  TailraceError,
} from '@tailrace/core';
import type { CheckpointStore, Feed } from '@tailrace/core';
import { checkKeys, checkStore } from '@tailrace/core/internal';
import { leaseTimesOf, type LeaseOptions } from './lease-options.js';
import { membersPrefix } from './member-record.js';
import { Process } from './process.js';
import { Share } from './share.js';

export interface CompetingOptions {
  /** The one that `durable` has. */
  readonly store: CheckpointStore;
  readonly lease?: LeaseOptions;
}

/** Shares the partitions of each id between the processes that subscribe to it. It goes around a durable feed. */
export function competing<Tx = unknown>(inner: Feed<Tx>, options: CompetingOptions): Feed<Tx> {
  const checkpoints = requireCapability(inner, Checkpoints, 'competing()');
  if (inner.capability(Peers)) {
    throw new TailraceError('INVALID_OPTIONS', 'This feed competes already. Wrap it in competing() once.');
  }
  checkKeys('competing', options, ['store', 'lease']);
  const prefix = membersPrefix(requireCapability(inner, Positions, 'competing()').scope);
  const process = new Process(
    { store: checkStore(options.store), prefix, ...leaseTimesOf(options.lease) },
    inner.capability(Reachability),
  );

  return {
    capability: capabilities([offer(Peers, { awaitProgress: (id) => process.awaitProgress(id) })], inner),
    prepare: (request) => inner.prepare(request),

    async run(request, consume) {
      if (!request.durable) return inner.run(request, consume);
      const { draining } = request;
      try {
        const layout = await checkpoints.layout({ ...request, signal: draining });
        await process.run(new Share({ inner, checkpoints, request, consume, onChange: process.changed }, layout));
      } catch (error) {
        if (!draining.aborted || error !== draining.reason) throw error;
      }
    },
  };
}
