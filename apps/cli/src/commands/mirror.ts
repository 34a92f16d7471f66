import { messageOf, quote, TailraceError, type SnapshotSettings } from '@tailrace/core';
import { mirror, requireSource } from '@tailrace/mirror';
import type { Notice, Tailrace } from '@tailrace/starter';
import type { CopyRequest } from './copy-options.js';
import { runSession, storedTime, type SessionIo } from './session.js';
import { openTarget, type Target } from './target.js';

const STOP_TIMEOUT = '5s';
/** Long enough for an election. A script that waits for the end must get one. */
const ONCE_RETRY = { attempts: 8 };

export interface MirrorRequest extends CopyRequest, Pick<SnapshotSettings, 'readFrom'> {
  readonly rebuild: boolean;
  readonly once: boolean;
}

/** Resolves on a stop, or with `once` when the copy has caught up. */
export async function runMirror(request: MirrorRequest, io: SessionIo): Promise<void> {
  // The target closes last, since a stop waits for the write in hand.
  await using target = await openTarget(request);
  const options = { url: request.url, store: request.store, stopTimeout: STOP_TIMEOUT, lineOf: mirrorLine };
  const { result, fatal, unsaved } = await runSession(options, io, (tailrace) => follow(tailrace, target, request, io));
  if (fatal) throw fatal;
  if (unsaved) {
    const message = `The last position could not be stored, so the next run repeats some work: ${unsaved}`;
    throw new TailraceError('STORE_FAILED', message);
  }
  if (request.once && result !== 'caught-up') {
    throw new TailraceError('INVALID_STATE', 'It was stopped before the copy had caught up. Run it again to go on.');
  }
}

async function follow(tailrace: Tailrace, target: Target, request: MirrorRequest, { say }: SessionIo) {
  const { collection, readFrom, rebuild, once, id = target.defaultId } = request;
  if (once) await requireSource(tailrace, { collection, to: target.collection });
  const storedAt = await storedTime(tailrace, id);
  const retry = once ? ONCE_RETRY : undefined;
  const copy = await mirror(tailrace, { id, collection, to: target.collection, snapshot: { readFrom }, retry });
  if (storedAt && rebuild) await copy.rebuild();

  const resuming = storedAt && !rebuild ? `, resuming from ${storedAt.toISOString()}` : '';
  say(`mirroring ${quote(collection)} to ${quote(target.collection.namespace)} as ${quote(id)}${resuming}`);
  await copy.caughtUp();
  say('the copy has caught up');
  if (!once) await copy.closed;
  return 'caught-up';
}

function mirrorLine(notice: Notice): string | undefined {
  if (notice.type === 'retrying') return `writing again in ${notice.delayMs} ms: ${messageOf(notice.error)}`;
  if (notice.type === 'recovered') return 'the copy takes writes again';
  if (notice.type !== 'gap') return undefined;
  const cause = notice.reason === 'history-lost' ? 'the oplog has moved on' : `the source was ${notice.reason}`;
  return `rebuilding the copy, because ${cause}`;
}
