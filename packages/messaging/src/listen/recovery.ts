// When the oplog no longer reaches a group's position, its subscription takes a snapshot of the kept messages. That
// replaces the position, so this first stores how far the group had come, and then leaves out the rows from before that.

import type { DeliveryOptions, RowContext } from '@tailrace/blocking';
import { PointInTimeReads, Positions, requireCapability, type Change, type SubscriptionOptions } from '@tailrace/core';
import type { Dependencies } from '../dependencies.js';
import type { StoredMessage } from '../format/message.js';
import { MAJORITY, readRetention } from '../storage/collections.js';
import { findAll, untilReachable, type Send } from '../storage/database.js';
import { comesInStream, expiredPeriodOf, handledUntilOf, wasHandled, type HandledUntil } from './recovery-rules.js';

const WHAT = 'Recovering messages';

interface StoredRecovery {
  readonly _id: string;
  /** The generation in which the group met the gap. Its snapshot is the next one. */
  readonly generation: number;
  readonly handledUntil: HandledUntil;
  /** Set once the loss of expired messages has been reported. */
  readonly isReported: boolean;
}

type RecoveryOptions = Pick<DeliveryOptions, 'onGap' | 'onSnapshot' | 'skipRow'> &
  Pick<SubscriptionOptions, 'onHistoryLost'>;

export function recoveryOf(
  id: string,
  topic: string,
  onGap: DeliveryOptions['onGap'],
  { host, database, collections, clock, report }: Dependencies,
): RecoveryOptions {
  const positions = requireCapability(host, Positions, 'A group');
  const moments = requireCapability(host, PointInTimeReads, 'A group');
  /** For each partition's run, what its snapshot leaves out. */
  const known = new WeakMap<RowContext, Date | null>();

  const describe = () => untilReachable(() => host.admin(id).describe());

  /** A record from before a later reset is ignored. */
  async function read(send: Send, generation: number): Promise<StoredRecovery | undefined> {
    const filter = { _id: id, generation: { $gte: generation - 1 } };
    return (await findAll<StoredRecovery>(send, collections.recoveries, { filter }))[0];
  }

  /** Returns whether it has reported anything. */
  async function reportExpired(send: Send, handledUntil: HandledUntil): Promise<boolean> {
    const retentionMs = (await readRetention(send, collections.messages)) ?? Infinity;
    const period = expiredPeriodOf(handledUntil, retentionMs, clock.now());
    if (period) report({ type: 'retention-exceeded', id, topic, ...period });
    return period !== undefined;
  }

  async function begin(signal: AbortSignal): Promise<void> {
    const { generation, partitions } = await describe();
    const reached = partitions.map(({ time, position }) => ({
      time,
      isInSnapshot: !!positions.inSnapshot?.(position),
    }));
    await database.runUntil(signal, WHAT, async (send) => {
      const handledUntil = handledUntilOf(reached, (await read(send, generation))?.handledUntil);
      const record: StoredRecovery = {
        _id: id,
        generation,
        handledUntil,
        isReported: await reportExpired(send, handledUntil),
      };
      await send({
        update: collections.recoveries,
        updates: [{ q: { _id: id }, u: record, upsert: true }],
        ...MAJORITY,
      });
    });
  }

  /** The server has gone on deleting while the snapshot was read, so this looks at the retention again. */
  async function end(signal: AbortSignal): Promise<void> {
    const { generation } = await describe();
    await database.runUntil(signal, WHAT, async (send) => {
      const record = await read(send, generation);
      if (record && !record.isReported) await reportExpired(send, record.handledUntil);
      await send({ delete: collections.recoveries, deletes: [{ q: { _id: id }, limit: 1 }], ...MAJORITY });
    });
  }

  async function load(context: RowContext): Promise<void> {
    const { generation } = await describe();
    const record = await database.runUntil(context.signal, WHAT, (send) => read(send, generation));
    known.set(context, record?.handledUntil[context.partition.index] ?? null);
  }

  function skipRow(row: Change, context: RowContext): boolean | Promise<boolean> {
    // The rows of a backfill are sent again on purpose.
    if (!positions.inSnapshot?.(row.position)) return false;
    if (!known.has(context)) return load(context).then(() => skipRow(row, context));
    const stored = row.document as StoredMessage;
    return wasHandled(stored, known.get(context)) || comesInStream(stored, moments.momentOf(row));
  }

  return {
    onHistoryLost: 'snapshot',
    async onGap(event, context) {
      if (event.reason === 'history-lost') await begin(context.signal);
      return onGap?.(event, context);
    },
    onSnapshot: ({ phase }, { signal }) => phase === 'end' && end(signal),
    skipRow,
  };
}
