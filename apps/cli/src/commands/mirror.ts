import { TailraceError, type SnapshotSettings } from '@tailrace/core';
import { messageOf, quote } from '@tailrace/core/internal';
import { mirror, missingIndexes, requireSource } from '@tailrace/mirror';
import type { Notice, Tailrace } from '@tailrace/starter';
import type { CopyRequest } from './copy-options.js';
import { runSession, storedTime, type SessionIo } from './session.js';
import { openTarget, type Target } from './target.js';

const STOP_TIMEOUT = '5s';
/** Long enough for an election. A script that waits for the end must get one. */
const ONCE_RETRY = { attempts: 8 };
const INDEXES_SHOWN = 5;

export interface MirrorRequest extends CopyRequest, Pick<SnapshotSettings, 'readFrom'> {
  readonly indexes: boolean;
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
  const { collection, readFrom, indexes, rebuild, once, id = target.defaultId } = request;
  const pair = { collection, to: target.collection };
  if (once) await requireSource(tailrace, pair);
  const storedAt = await storedTime(tailrace, id);
  const retry = once ? ONCE_RETRY : undefined;
  const copy = await mirror(tailrace, { id, ...pair, indexes, snapshot: { readFrom }, retry });
  if (storedAt && rebuild) await copy.rebuild();

  const resuming = storedAt && !rebuild ? `, resuming from ${storedAt.toISOString()}` : '';
  say(`mirroring ${quote(collection)} to ${quote(target.collection.namespace)} as ${quote(id)}${resuming}`);
  // The hint is no reason to stop, as for a user who may not list indexes.
  const leftOut = indexes ? [] : await missingIndexes(tailrace, pair).catch(() => []);
  if (leftOut.length > 0) say(leftOutLine(leftOut));
  await copy.caughtUp();
  say('the copy has caught up');
  if (!once) await copy.closed;
  return 'caught-up';
}

function leftOutLine(names: readonly string[]): string {
  const more = names.length > INDEXES_SHOWN ? ` and ${names.length - INDEXES_SHOWN} more` : '';
  const shown = names.slice(0, INDEXES_SHOWN).map((name) => quote(name));
  return `indexes are left out: ${shown.join(', ')}${more}. Add --indexes to build them`;
}

function mirrorLine(notice: Notice): string | undefined {
  if (notice.type === 'retrying') return `writing again in ${notice.delayMs} ms: ${messageOf(notice.error)}`;
  if (notice.type === 'recovered') return 'the copy takes writes again';
  if (notice.type !== 'gap') return undefined;
  const cause = notice.reason === 'history-lost' ? 'the oplog has moved on' : `the source was ${notice.reason}`;
  return `rebuilding the copy, because ${cause}`;
}
