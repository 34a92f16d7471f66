// A request may be made while the topic's answerer is still starting. A stored position covers that. At the very first
// start there is none, and after lost history it is of no use, so the answerer then begins at the oldest request
// that still waits.

import type { SubscribeOptions } from '@tailrace/blocking';
import { isTailraceError } from '@tailrace/core';
import { quote } from '@tailrace/core/internal';
import type { Dependencies } from '../dependencies.js';
import { ANYONE, type StoredMessage } from '../format/message.js';
import { findAll } from '../storage/database.js';

export async function waitingRequestsOf(
  id: string,
  topic: string,
  { host, database, collections, clock }: Dependencies,
): Promise<Pick<SubscribeOptions, 'start' | 'onGap'>> {
  async function oldestSentAt(now: Date, signal?: AbortSignal): Promise<Date | undefined> {
    const filter = { deleteAt: { $gt: now }, kind: 'request', topic, to: ANYONE };
    const query = { filter, projection: { sentAt: 1 }, sort: { sentAt: 1 }, limit: 1 };
    const what = `Starting to answer ${quote(topic)}`;
    const [oldest] = await database.run(
      what,
      (send) => findAll<StoredMessage>(send, collections.messages, query),
      signal,
    );
    return oldest?.sentAt;
  }

  const now = new Date(clock.now());
  return {
    start: (await oldestSentAt(now)) ?? now,
    async onGap({ reason }, { signal }) {
      const to = reason === 'history-lost' && (await oldestSentAt(new Date(clock.now()), signal));
      try {
        if (to) await host.admin(id).reset({ to });
      } catch (error) {
        // The oplog has lost that request too, so it times out.
        if (!isTailraceError(error, 'HISTORY_LOST')) throw error;
      }
    },
  };
}
