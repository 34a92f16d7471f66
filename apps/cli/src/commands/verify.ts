import { TailraceError } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import { repair, verify, type Report } from '@tailrace/mirror';
import type { CopyRequest } from './copy-options.js';
import { runSession, storedTime, type SessionIo } from './session.js';
import { openTarget } from './target.js';

export interface VerifyRequest extends CopyRequest {
  readonly repair: boolean;
}

/** Rejects on a stop, since half a comparison has no verdict. */
export async function runVerify(request: VerifyRequest, io: SessionIo): Promise<Report> {
  await using target = await openTarget(request);
  const session = { url: request.url, store: request.store, stopTimeout: '2s' };
  const { result, fatal } = await runSession(session, io, async (tailrace) => {
    const id = request.id ?? ((await storedTime(tailrace, target.defaultId)) && target.defaultId);
    const { collection } = request;
    const options = { id, collection, to: target.collection, signal: io.stop, onProgress: io.bar };
    return { id, report: await (request.repair ? repair : verify)(tailrace, options) };
  });
  if (!result)
    throw fatal ?? new TailraceError('INVALID_STATE', 'It was stopped before it had a verdict. Run it again.');

  const { id, report } = result;
  if (report.conflict) io.say(report.conflict);
  else if (!report.equal && report.mirror !== 'running') {
    const cause = id === undefined ? 'no mirror was waited for (name one with --id)' : `${quote(id)} is not running`;
    io.say(`${cause}, so writes that are not copied yet count as differences`);
  }
  return report;
}
