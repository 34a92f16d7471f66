import { isTailraceError, TailraceError } from '@tailrace/core';
import { fieldOf, messageOf } from '@tailrace/core/internal';
import type { Bson } from '@tailrace/mongodb';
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
      ...(payload !== undefined && { payload: escaper.copy('payload', payload) }),
      ...(headers && { headers: escaper.copy('headers', headers) as MessageHeaders }),
      ...(escaper.hasEscaped && { escaped: true }),
    };
    const bytes = bson.calculateObjectSize(fields);
    if (bytes > MOST_BYTES) throw tooLarge();
    return { fields, bytes };
  } catch (cause) {
    if (isTailraceError(cause)) throw cause;
    const reason =
      fieldOf(cause, 'name') === 'BSONVersionError'
        ? 'It holds a value, such as an ObjectId, of another major version of the driver than the client that writes it. ' +
          'Give createTailrace the client of that driver.'
        : messageOf(cause);
    throw new TailraceError('INVALID_OPTIONS', `The message cannot be turned into BSON. ${reason}`, { cause });
  }
}

export function withId({ fields }: Draft, id: string): StoredMessage {
  return { _id: id, key: id, ...fields };
}
