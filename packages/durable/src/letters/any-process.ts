// What any process can do with an id's dead letters, whoever owns them.

import { randomUUID } from 'node:crypto';
import { Codec, mapFew, quote, requireCapability, TailraceError, unknownId } from '@tailrace/core';
import type { Capable, DeadLetter, LetterAction } from '@tailrace/core';
import { shelfOf } from '../formats.js';
import type { Ledger } from '../ledger.js';
import type { Tag } from './formats.js';
import { LetterRecords } from './letter-records.js';

interface Listed extends Tag {
  readonly partition: number;
  readonly behind: string | undefined;
}

export async function listLetters(
  ledger: Ledger,
  source: Capable,
  which: { id?: string; limit?: number },
): Promise<DeadLetter[]> {
  const records = new LetterRecords(ledger);
  const requests = (await records.readRequests()).toReversed();
  const requested = new Map(requests.flatMap(({ action, letters }) => letters.map((id) => [id, action] as const)));
  const wanted = (await readTags(ledger)).filter(({ id }) => which.id === undefined || id === which.id);
  const letters = await mapFew(wanted.slice(0, which.limit), async ({ id, partition, behind }) => {
    // It may have been removed since the pages were read.
    const letter = (await records.readLetter(id))?.value;
    if (!letter) return [];
    const change = requireCapability(source, Codec, 'A dead letter').decode(letter.change, { lossy: true });
    const { error, attempts, parkedAt } = letter;
    return {
      id,
      partition,
      change,
      error,
      attempts,
      parkedAt: new Date(parkedAt),
      behind,
      requested: requested.get(id),
    };
  });
  return letters.flat();
}

export async function askOwner(ledger: Ledger, action: LetterAction, id: string | undefined): Promise<number> {
  const name = randomUUID();
  let letters: string[] = [];
  await new LetterRecords(ledger).editRequests(async (requests) => {
    const all = new Set((await readTags(ledger)).map((tag) => tag.id));
    if (id !== undefined && !all.has(id)) {
      const message = `${quote(ledger.id)} has no dead letter ${quote(id)}. It may have been handled: list() has the others.`;
      throw new TailraceError('UNKNOWN_ID', message);
    }
    letters = id === undefined ? [...all] : [id];
    // A letter can go just before a request for it is stored, and then no owner clears that request.
    const live = requests.map((each) => ({ ...each, letters: each.letters.filter((letter) => all.has(letter)) }));
    return [...live, { name, action, letters }];
  });
  return letters.length;
}

async function readTags(ledger: Ledger): Promise<Listed[]> {
  const records = new LetterRecords(ledger);
  const root = (await ledger.readRoot()).root?.value;
  if (!root) throw unknownId(ledger.id);

  /** `undefined` if its pages are gone and it names no others. */
  async function ofPartition(partition: number, tried?: string): Promise<Listed[] | undefined> {
    const shelf = shelfOf(root!, partition, (await ledger.readCheckpoint(partition))?.value);
    if (shelf.pages.join() === tried) return undefined;
    const pages = await records.readPages(shelf);
    if (!pages) return ofPartition(partition, shelf.pages.join());
    const firsts = new Map<string, string>();
    return pages
      .flatMap(({ tags }) => tags)
      .map((tag) => {
        const behind = firsts.get(tag.key);
        if (behind === undefined) firsts.set(tag.key, tag.id);
        return { ...tag, partition, behind };
      });
  }

  const each = await ledger.eachPartition(root, (partition) => ofPartition(partition));
  if ((await ledger.readRoot()).root?.value.generation !== root.generation) return readTags(ledger);
  if (each.includes(undefined)) throw records.missingPage(each.indexOf(undefined));
  return each.flatMap((tags) => tags!);
}
