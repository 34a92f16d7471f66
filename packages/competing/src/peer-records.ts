// Reads the records of the other members. Each version of a record or a list is parsed once, however many claims ask.
import { isTailraceError, type StoreRecord } from '@tailrace/core';
import type { Records, Revision } from '@tailrace/core/internal';
import {
  MEMBER,
  SHORT_MEMBER,
  SUBSCRIPTION_LIST,
  type CursorFields,
  type MemberKeys,
  type MemberRecord,
  type MemberSubscription,
  type ShortMemberRecord,
  type SubscriptionList,
} from './member-record.js';
import { removeAnyRevision } from './own-record.js';

export interface PeerRecord extends Revision, CursorFields {
  /** These two are `undefined` if this release cannot read them. The revision still shows whether the writer is alive. */
  readonly ttlMs?: number;
  readonly subscriptions?: readonly MemberSubscription[] | undefined;
  /** Its writer is of a release that cannot read a short record. */
  readonly needsInlineLists?: boolean;
}

export class PeerRecords {
  readonly #records: Records;
  readonly #keys: MemberKeys;
  readonly #opened = new LastReads<PeerRecord>();
  readonly #lists = new LastReads<SubscriptionList | undefined>();

  constructor(records: Records, keys: MemberKeys) {
    this.#records = records;
    this.#keys = keys;
  }

  open(member: string, record: StoreRecord): Promise<PeerRecord> {
    return this.#opened.get(member, record.revision, () => this.#open(member, record));
  }

  /** Forgets what it has read of all other members. */
  keepOnly(members: ReadonlyMap<string, unknown>): void {
    this.#opened.keepOnly(members);
    this.#lists.keepOnly(members);
  }

  /** Deletes the lists of members that are gone. A member stores its record before its list, and never comes back. */
  async removeOrphanedLists(): Promise<void> {
    const { store } = this.#records;
    for (const { key } of await store.listKeys(this.#keys.lists)) {
      const member = key.slice(this.#keys.lists.length);
      if (member.includes('/') || (await store.get(this.#keys.members + member))) continue;
      await removeAnyRevision(this.#records, key).catch(ignoreDamage);
    }
  }

  async #open(member: string, record: StoreRecord): Promise<PeerRecord> {
    const stored = await this.#records
      .open<MemberRecord | ShortMemberRecord>(record, (value) => ('list' in value ? SHORT_MEMBER : MEMBER))
      .catch(ignoreDamage);
    if (!stored) return { key: record.key, revision: record.revision, chunks: 0 };
    const { value, ...revision } = stored;
    const { ttlMs, sentAt, cursors } = value;
    const common = { ...revision, ttlMs, sentAt, cursors };
    if ('list' in value) {
      const list = await this.#list(member, value.list);
      return { ...common, subscriptions: list?.subscriptions, cursors: cursors ?? list?.cursors };
    }
    return { ...common, subscriptions: value.subscriptions, needsInlineLists: value.reads === undefined };
  }

  /** The stored list may be newer than the one that the record names, which is as good. */
  #list(member: string, revision: string): Promise<SubscriptionList | undefined> {
    return this.#lists.get(member, revision, async () => {
      const list = await this.#records.read(this.#keys.lists + member, SUBSCRIPTION_LIST).catch(ignoreDamage);
      return list?.value;
    });
  }
}

/** For each member, the result of reading the revision that was last asked for. */
class LastReads<T> {
  readonly #reads = new Map<string, { readonly revision: string; readonly result: Promise<T> }>();

  get(member: string, revision: string, read: () => Promise<T>): Promise<T> {
    if (this.#reads.get(member)?.revision !== revision) this.#reads.set(member, { revision, result: read() });
    return this.#reads.get(member)!.result;
  }

  keepOnly(members: ReadonlyMap<string, unknown>): void {
    for (const member of this.#reads.keys()) if (!members.has(member)) this.#reads.delete(member);
  }
}

function ignoreDamage(error: unknown): undefined {
  if (isTailraceError(error, 'CORRUPT_RECORD')) return undefined;
  throw error;
}
