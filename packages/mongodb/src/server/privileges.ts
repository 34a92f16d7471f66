// One stream for several databases is a stream on the whole deployment. That needs a privilege on every database,
// which many users lack.

import { abortable } from '@tailrace/core/internal';
import type { Db, MongoClient } from 'mongodb';
import { Code, codeOf } from './failure.js';
import { probeTarget } from './probe.js';
import type { Selection } from './selection.js';

/** Subscriptions that start together share one answer. A later one asks again, since a role may have been granted. */
const ANSWER_MS = 5000;

const answers = new WeakMap<MongoClient, { readonly isAllowed: Promise<boolean>; readonly askedAt: number }>();

/**
 * Marks a list of databases as `byDatabase` if the user may not watch the deployment. A pattern is left as it is, and
 * the server refuses it.
 */
export async function fitToPrivileges(db: Db, selection: Selection, signal: AbortSignal): Promise<Selection> {
  if (selection.target.database !== undefined || !selection.databases) return selection;
  return (await mayWatchDeployment(db, signal)) ? selection : { ...selection, byDatabase: true };
}

/** It tries to open a stream, since the strict Stable API has no command that lists a user's privileges. */
async function mayWatchDeployment(db: Db, signal: AbortSignal): Promise<boolean> {
  let answer = answers.get(db.client);
  if (!answer || performance.now() - answer.askedAt > ANSWER_MS) {
    const isAllowed = probeTarget(db, { database: undefined, collection: undefined }).then(
      () => true,
      (error: unknown) => {
        if (codeOf(error) === Code.unauthorized) return false;
        answers.delete(db.client);
        throw error;
      },
    );
    answers.set(db.client, (answer = { isAllowed, askedAt: performance.now() }));
  }
  return abortable(answer.isAllowed, signal);
}
