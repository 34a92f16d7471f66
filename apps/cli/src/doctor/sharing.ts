// Subscriptions share a cursor only if the user may watch all that covers them. They work without that, so it is a note.

import { History, type FeedSource } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Tailrace } from '@tailrace/starter';
import { homeOf } from '../operations/overview.js';
import { isRefusal, note, type Finding } from './finding.js';
import { grant, type Server } from './server.js';

const EVERY = /^/;

/** Of the single databases it tries only the URL's, since there may be thousands. */
export async function sharingFindings(
  tailrace: Tailrace,
  server: Server,
  sources: readonly FeedSource[],
  signal: AbortSignal,
): Promise<Finding[]> {
  const home = homeOf(tailrace);
  async function isRefused(source: FeedSource): Promise<boolean> {
    try {
      await tailrace.capability(History)!.reaches({ source, signal }, new Date(0));
      return false;
    } catch (error) {
      if (isRefusal(error)) return true;
      throw error;
    }
  }

  const findings: Finding[] = [];
  const databases = new Set(sources.map(({ database = home }) => String(database)));
  if (databases.size > 1 && (await isRefused({ database: EVERY, collection: EVERY }))) {
    const message = 'This user may not watch the whole deployment, so different databases cannot share a cursor.';
    findings.push(note('privileges', message, grant(server, ['readAnyDatabase', 'admin'])));
  }
  const atHome = sources.filter(({ database = home }) => database === home);
  const collections = new Set(atHome.map(({ collection }) => String(collection)));
  if (collections.size > 1 && (await isRefused({ collection: EVERY }))) {
    const message = `This user may not watch all of the database ${quote(home)}, so its collections cannot share a cursor.`;
    findings.push(note('privileges', message, grant(server, ['read', home])));
  }
  return findings;
}
