import {
  capabilities,
  Checkpoints,
  defineCapability,
  feedOf,
  Head,
  layerOf,
  offer,
  Positions,
  requireCapability,
  Snapshots,
  TailraceError,
} from '@tailrace/core';
import type {
  ChangeReader,
  Consume,
  Context,
  Definition,
  Feed,
  GapPolicy,
  Position,
  Prepared,
  ResumePoint,
  RunContext,
  Start,
} from '@tailrace/core';
import { AbortScope, joinRequest } from '@tailrace/core/internal';
import { afterScans, isScanPosition, parseScanPosition, scanPositions, withScans } from './scan-position.js';
import { SnapshotReader } from './snapshot-reader.js';

const CatchUp = defineCapability<true>('tailrace.catch-up');

/** Lets a feed start with a snapshot: every document that exists, and then every change, with no gap between them. */
export function catchUp(feed: Feed): Feed {
  const snapshots = requireCapability(feed, Snapshots, 'catchUp()');
  const inner = layerOf(feed);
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

  /** The position at which a new snapshot begins. */
  async function newSnapshot({ definition, resumePoint }: Prepared, context: Context, attempt: number) {
    const { from, state, version } = await snapshots.begin(joinRequest(definition, resumePoint, context));
    // Two snapshots of an idle source begin at the same time, and may still differ by their filter.
    const snapshotId = `${version}-${Date.now().toString(16).padStart(12, '0')}`;
    return scanPositions({ snapshotId, from, attempt })(0, state);
  }

  async function read(
    definition: Definition,
    resumePoint: ResumePoint,
    context: RunContext,
    live: ChangeReader,
    consume: Consume,
  ): Promise<void> {
    const { position, origin } = resumePoint;
    using scanning = new AbortScope(live.draining, live.signal);
    const scanContext = { ...context, signal: scanning.signal };
    const source = {
      definition: definitionForSource(definition, position),
      resumePoint: resumePointForSource(resumePoint),
    };
    const request = joinRequest(source.definition, source.resumePoint, scanContext);
    const reader = new SnapshotReader(definition, resumePoint, scanContext, (scan) => snapshots.scan(request, scan));
    try {
      await consume({
        ...live,
        capability: capabilities(offers, live),
        start: position,
        snapshotId: (parseScanPosition(position) ?? parseScanPosition(origin))?.snapshotId,
        items: mayScan(definition, position) ? reader.items(live.items) : live.items,
        ack(acked) {
          if (!isScanPosition(acked)) live.ack(acked);
        },
      });
      const { nextAttempt } = reader;
      if (nextAttempt !== undefined) context.startOver?.(await newSnapshot(source, scanContext, nextAttempt));
    } catch (error) {
      if (!scanning.signal.aborted || error !== scanning.signal.reason) throw error;
    } finally {
      scanning.abort();
      await reader.close();
    }
  }

  return feedOf({
    capability: capabilities(offers, inner),

    async prepare(definition, context) {
      const { start, onHistoryLost, onDrop } = definition;
      checkPipeline(definition, start);
      // A damaged start must be refused here. Once stored, it would win over a mended one.
      if (isScanPosition(start)) positions.timeOf(start);
      const prepared = await inner.prepare(definitionForSource(definition, start), context);
      let { position } = prepared.resumePoint;
      if (start === 'snapshot') position = await newSnapshot(prepared, context, 1);
      else if (isScanPosition(start)) position = start;
      return {
        definition: { ...prepared.definition, start, onHistoryLost, onDrop },
        resumePoint: { ...prepared.resumePoint, position },
      };
    },

    async run(definition, resumePoint, context, consume) {
      checkPipeline(definition, resumePoint.position);
      // The stream opens only after any scan, so it follows the user's policy for lost history.
      const onHistoryLost = policyForSource(definition.onHistoryLost);
      const forSource = { ...definitionForSource(definition, resumePoint.position), onHistoryLost };
      await inner.run(forSource, resumePointForSource(resumePoint), context, (live) =>
        read(definition, resumePoint, context, live, consume),
      );
    },
  });
}

/** The source knows nothing of snapshots. It reports a gap, and this layer decides what follows. */
function definitionForSource(definition: Definition, start: Start): Definition {
  const scan = parseScanPosition(start);
  return {
    ...definition,
    start: start === 'snapshot' ? 'now' : (scan?.from ?? start),
    onHistoryLost: scan ? 'skip' : policyForSource(definition.onHistoryLost),
    onDrop: policyForSource(definition.onDrop),
  };
}

function resumePointForSource(resumePoint: ResumePoint): ResumePoint {
  const position: Position = parseScanPosition(resumePoint.position)?.from ?? resumePoint.position;
  return { ...resumePoint, position };
}

const policyForSource = (policy: GapPolicy): GapPolicy => (policy === 'snapshot' ? 'skip' : policy);

/** Whether it begins in a snapshot, or would answer a gap with one. */
function mayScan({ onHistoryLost, onDrop }: Definition, start: Start): boolean {
  return isScanPosition(start) || [start, onHistoryLost, onDrop].includes('snapshot');
}

function checkPipeline(definition: Definition, start: Start): void {
  if (!definition.filter.pipeline?.length || !mayScan(definition, start)) return;
  throw new TailraceError(
    'INVALID_OPTIONS',
    'filter.pipeline works on change events, and the rows of a snapshot are none. Use filter.where and ' +
      'filter.project, or do without the snapshot. If a reset has asked for it, reset to a Date instead.',
  );
}
