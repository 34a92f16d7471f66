import type { ClientError } from './client-error.js';
import { END_OF_STEP, keepAliveOf, MARKS_STEPS } from './comments.js';
import { EventStreamParser } from './event-stream-parser.js';
import { decodeEvent, decodeFailure, invalidEvent, type Parse, type ResultEvent } from './events.js';

/** Reads the bytes of one connection, and holds events back until their step is complete. */
export class StepReader {
  /** The server's keep-alive interval in milliseconds, once the server has announced it. */
  keepAlive: number | undefined;
  /** Set once the server has sent `failed`. */
  failure: ClientError | undefined;
  readonly #parser = new EventStreamParser();
  readonly #parse: Parse;
  /** Each connection starts from an empty result, even if its server does not say so. */
  readonly #held: ResultEvent[] = [{ type: 'reset' }];
  #serverMarksSteps = false;

  constructor(parse: Parse) {
    this.#parse = parse;
  }

  /** Returns the events of the steps that this chunk completes. Throws `INVALID_EVENT`. */
  push(chunk: Uint8Array): ResultEvent[] {
    let complete = 0;
    for (const item of this.#parser.push(chunk)) {
      if ('comment' in item) {
        if (item.comment === END_OF_STEP) complete = this.#held.length;
        this.#serverMarksSteps ||= item.comment === MARKS_STEPS;
        this.keepAlive = keepAliveOf(item.comment) ?? this.keepAlive;
      } else if (item.event === 'failed') {
        this.failure = decodeFailure(item.data) ?? invalidEvent('The "failed" event has no code.');
        break;
      } else {
        const event = decodeEvent(item.event, item.data, this.#parse);
        if (event) this.#held.push(event);
        if (event?.type === 'ready') complete = this.#held.length;
      }
    }
    // Without marks, the end of a chunk is the best guess at the end of a step.
    return this.#held.splice(0, this.#serverMarksSteps ? complete : this.#held.length);
  }
}
