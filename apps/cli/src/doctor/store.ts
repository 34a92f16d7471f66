import { isTailraceError, type CheckpointStore } from '@tailrace/core';
import { abortable, messageOf, quote } from '@tailrace/core/internal';
import { createTailrace } from '@tailrace/starter';
import { readOverview, type Overview } from '../operations/overview.js';
import { counted, shellWord } from '../output/format.js';
import { closeInTime } from '../stores/connection.js';
import { isMissingTable, NO_TABLE } from '../stores/errors.js';
import { openStore, type StoreRequest } from '../stores/open.js';
import { isRefusal, ok, problem, warning, type Finding } from './finding.js';
import { grant, type Server } from './server.js';

const CALL_MS = 15_000;

export async function checkStore(request: StoreRequest, server: Server, database: string) {
  const findings: Finding[] = [];
  let subscriptions: Overview['subscriptions'] = [];
  try {
    const connection = await openStore(request, { create: false });
    await using _ = { [Symbol.asyncDispose]: () => closeInTime(connection) };
    await using tailrace = await createTailrace({ url: request.url, store: connection.store, logger: false });
    ({ subscriptions } = await readOverview(tailrace));
    findings.push(ok('store', `It holds ${counted(subscriptions.length, 'subscription')} of ${quote(database)}.`));
    findings.push(...(await settingFindings(connection.store)));
    await abortable(tryWriting(connection.store), AbortSignal.timeout(CALL_MS));
    findings.push(ok('store', 'It lets this user update and delete positions.'));
  } catch (error) {
    if (isTailraceError(error, 'INVALID_OPTIONS')) throw error;
    findings.push(storeFault(error, request, server, database));
  }
  return { subscriptions, findings: [...findings, ...subscriptions.flatMap(subscriptionFindings)] };
}

/** Each of the store's warnings already says how to fix its setting. */
async function settingFindings(store: CheckpointStore): Promise<Finding[]> {
  const warnings = (await abortable(Promise.resolve(store.warnings?.()), AbortSignal.timeout(CALL_MS))) ?? [];
  const fix =
    "Change that setting, or use another store. With start: 'stored' a service refuses to start after a loss.";
  return warnings.map((message) => warning('store', message, fix));
}

/** Tests the right to write. No record has this key or this revision, so nothing is changed. */
async function tryWriting(store: CheckpointStore): Promise<void> {
  await store.put({ key: 'doctor', revision: 'next', value: '{}' }, 'none');
  await store.delete('doctor', 'none');
}

function storeFault(error: unknown, { store }: StoreRequest, server: Server, database: string): Finding {
  const message = messageOf(error);
  if (isMissingTable(error)) {
    const fix = 'Check --store-name and --store-schema. The first subscribe creates it, or run postgresStoreSql().';
    return warning('store', `${NO_TABLE}.`, fix);
  }
  if (isRefusal(error) && store.url === undefined) {
    const fix = `${grant(server, ['readWrite', database])} Or keep them elsewhere, and name that with --store.`;
    return problem('store', `This user may not keep positions in the database ${quote(database)}.`, fix);
  }
  return problem('store', message, 'Give --store and --store-name as the service has them, with a user who may write.');
}

function subscriptionFindings(each: Overview['subscriptions'][number]): Finding[] {
  const id = shellWord(each.id);
  if ('error' in each) {
    const fix = `If a newer release wrote it, upgrade. Else restore it, or start anew with \`tailrace forget ${id}\`.`;
    return [problem('subscription', `${quote(each.id)} is unreadable. ${each.error.message}`, fix)];
  }
  if (each.storeLost) {
    const message = `The store has lost records of ${quote(each.id)}, so it is refused with STORE_LOST.`;
    const fix = `Follow that error's advice, or clear what the handler wrote and run \`tailrace reset ${id} --to snapshot\`.`;
    return [problem('subscription', message, fix)];
  }
  if (each.deadLetters === 0) return [];
  const message = `${quote(each.id)} has ${counted(each.deadLetters, 'dead letter')}.`;
  return [
    warning('subscription', message, `See why with \`tailrace dead-letters list ${id}\`, then retry or discard.`),
  ];
}
