import { isTailraceError, TailraceError } from '@tailrace/core';
import { messageOf } from '@tailrace/core/internal';
import { convertBson, type Bson } from '@tailrace/mongodb';
import type { MessageHeaders, MessageKey, StoredMessage } from './message.js';
import { Escaper, MOST_BYTES, tooLarge } from './payload.js';

export type Envelope = Omit<StoredMessage, '_id' | 'key' | 'payload' | 'escaped'> & { readonly key?: MessageKey };

/** A message that is checked, and lacks only its `_id`. It shares no object or list with the caller's payload. */
export interface Draft {
  readonly fields: Envelope & Pick<StoredMessage, 'payload' | 'escaped'>;
  readonly bytes: number;
}

/** `bson` is the library of the client that will write it. */
export function draftOf({ headers, ...envelope }: Envelope, payload: unknown, bson: Bson): Draft {
  try {
    const escaper = new Escaper(bson);
    const fields = {
      ...envelope,
      ...(envelope.key !== undefined && { key: convertBson(envelope.key, bson) }),
      ...(payload !== undefined && { payload: escaper.copy('payload', payload) }),
      ...(headers && { headers: escaper.copy('headers', headers) as MessageHeaders }),
      ...(escaper.hasEscaped && { escaped: true }),
    };
    const bytes = bson.calculateObjectSize(fields);
    if (bytes > MOST_BYTES) throw tooLarge();
    return { fields, bytes };
  } catch (cause) {
    if (isTailraceError(cause)) throw cause;
    throw new TailraceError('INVALID_OPTIONS', `The message cannot be turned into BSON. ${messageOf(cause)}`, {
      cause,
    });
  }
}

export function withId({ fields }: Draft, id: string): StoredMessage {
  return { _id: id, key: id, ...fields };
}
