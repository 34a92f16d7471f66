import {
  capabilities,
  Checkpoints,
  defineCapability,
  Head,
  offer,
  Positions,
  requireCapability,
  Snapshots,
  TailraceError,
} from '@tailrace/core';
import type { ChangeReader, Consume, Feed, FeedRequest, GapPolicy, Position } from '@tailrace/core';
import { AbortScope } from '@tailrace/core/internal';
import { Phases } from './phases.js';
import { afterScans, isScanPosition, parseScanPosition, scanPositions, withScans } from './scan-position.js';

const CatchUp = defineCapability<true>('tailrace.catch-up');

/** Lets a feed start with a snapshot: every document that exists, and then every change, with no gap between them. */
export function catchUp(inner: Feed): Feed {
  const snapshots = requireCapability(inner, Snapshots, 'catchUp()');
  if (inner.capability(Checkpoints) || inner.capability(CatchUp)) {
    const order = 'durable(catchUp(mongoFeed(db)), { store })';
    throw new TailraceError('INVALID_OPTIONS', `catchUp() goes once, right around the source: ${order}.`);
  }
  const positions = withScans(requireCapability(inner, Positions, 'catchUp()'), snapshots);
  const offers = [
    offer(CatchUp, true),
    offer(Positions, positions),
    offer(Head, afterScans(requireCapability(inner, Head, 'catchUp()'))),
  ];

  async function newSnapshot(request: FeedRequest, attempt: number): Promise<Position> {
    const { from, state, version } = await snapshots.begin(request);
    // Two snapshots of an idle source have one T0, and may still differ by their filter.
    const snapshotId = `${version}-${Date.now().toString(16).padStart(12, '0')}`;
    return scanPositions({ snapshotId, from, attempt })(0, state);
  }

  async function read(request: FeedRequest, live: ChangeReader, consume: Consume): Promise<void> {
    const scan = parseScanPosition(request.start);
    using scanning = new AbortScope(live.draining, live.signal);
    const inward = { ...inwardOf(request), signal: scanning.signal };
    const phases = new Phases(snapshots, request, inward);
    try {
      await consume({
        ...live,
        capability: capabilities(offers, live),
        start: request.start as Position,
        snapshotId: (scan ?? parseScanPosition(request.origin))?.snapshotId,
        items: phases.items(live, scan),
        ack(position) {
          if (!isScanPosition(position)) live.ack(position);
        },
      });
      if (phases.nextAttempt !== undefined) request.startOver?.(await newSnapshot(inward, phases.nextAttempt));
    } catch (error) {
      if (!scanning.signal.aborted || error !== scanning.signal.reason) throw error;
    } finally {
      scanning.abort();
      await phases.close();
    }
  }

  return {
    capability: capabilities(offers, inner),

    async prepare(request) {
      checkPipeline(request);
      const { start, onHistoryLost, onDrop } = request;
      // A damaged start must be refused here. Once stored, it would win over a mended one.
      if (isScanPosition(start)) positions.timeOf(start);
      const inward = inwardOf(request);
      const prepared = await inner.prepare(inward);
      if (start === 'snapshot') return { ...prepared, onHistoryLost, onDrop, start: await newSnapshot(prepared, 1) };
      return { ...prepared, onHistoryLost, onDrop, start: isScanPosition(start) ? start : prepared.start };
    },

    async run(request, consume) {
      checkPipeline(request);
      // Once the scan is over, the stream follows the user's policy again.
      const onHistoryLost = reported(request.onHistoryLost);
      await inner.run({ ...inwardOf(request), onHistoryLost }, (live) => read(request, live, consume));
    },
  };
}

/** The source knows nothing of snapshots. It reports a gap, and this layer decides what follows. */
function inwardOf(request: FeedRequest): FeedRequest {
  const scan = parseScanPosition(request.start);
  return {
    ...request,
    start: request.start === 'snapshot' ? 'now' : (scan?.from ?? request.start),
    onHistoryLost: scan ? 'skip' : reported(request.onHistoryLost),
    onDrop: reported(request.onDrop),
  };
}

const reported = (policy: GapPolicy): GapPolicy => (policy === 'snapshot' ? 'skip' : policy);

function checkPipeline({ filter, start, onHistoryLost, onDrop }: FeedRequest): void {
  if (!filter.pipeline?.length) return;
  if (isScanPosition(start) || [start, onHistoryLost, onDrop].includes('snapshot')) {
    throw new TailraceError(
      'INVALID_OPTIONS',
      'filter.pipeline works on change events, and the rows of a snapshot are none. Use filter.where and ' +
        'filter.project, or do without the snapshot. If a reset has asked for it, reset to a Date instead.',
    );
  }
}
