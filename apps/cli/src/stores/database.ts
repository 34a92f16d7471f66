import { isTailraceError, SourceDatabase, TailraceError } from '@tailrace/core';
import { createTailrace, memoryStore, type Tailrace } from '@tailrace/starter';
import type { Db } from 'mongodb';

export const databaseOf = (tailrace: Tailrace) => tailrace.capability(SourceDatabase)!.db as Db;

/** Through the starter, so that another flag's URL is read, and its faults are told, just as those of `--url` are. */
export async function openDatabase(url: string | undefined, flag: string) {
  try {
    const connection = await createTailrace({ url, store: memoryStore(), logger: false });
    return { db: databaseOf(connection), close: () => connection.close() };
  } catch (cause) {
    if (!isTailraceError(cause)) throw cause;
    throw new TailraceError(cause.code, `${flag}: ${cause.message.slice(`${cause.code}: `.length)}`, { cause });
  }
}
