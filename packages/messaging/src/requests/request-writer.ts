import type { Dependencies } from '../dependencies.js';
import { withId, type Draft } from '../format/draft.js';
import { newId, roughTimeOf } from '../format/id.js';
import type { StoredMessage } from '../format/message.js';
import { untilReachable } from '../storage/database.js';
import { inserterOf } from '../storage/insert.js';
import { WriteQueue } from '../storage/write-queue.js';

/** Each write takes a connection. With several, a request seldom waits for the write of another. */
const CONCURRENCY = 4;

export interface Sendable {
  readonly message: StoredMessage;
  readonly bytes: number;
}

export function sendableOf(draft: Draft): Sendable {
  return { message: withId(draft, newId(roughTimeOf(draft.fields.sentAt))), bytes: draft.bytes };
}

/** Writes requests and answers. They have no order, and have a queue apart from that of the published messages. */
export class RequestWriter {
  readonly #dependencies: Dependencies;
  readonly #queue = new WriteQueue<Sendable>(CONCURRENCY, (sendables) => this.#write(sendables));

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Resolves when the message is written. During an outage it keeps trying until the message has expired. */
  send(sendable: Sendable): Promise<void> {
    return untilReachable(async () => {
      if (this.#isWanted(sendable)) await this.#queue.add([sendable]);
    });
  }

  readonly #isWanted = ({ message }: Sendable) => message.expiresAt!.getTime() > this.#dependencies.clock.now();

  #write(sendables: readonly Sendable[]): Promise<void> {
    const { database, collections } = this.#dependencies;
    const messages = sendables.filter(this.#isWanted).map(({ message }) => message);
    return database.run('Sending a request or an answer', inserterOf(collections.messages, messages));
  }
}
