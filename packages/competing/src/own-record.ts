// Writes and removes the records of one member.
import type { Records, Revision } from '@tailrace/core/internal';
import { MEMBER, SHORT_MEMBER, SUBSCRIPTION_LIST, type MemberKeys, type SubscriptionList } from './member-record.js';
import type { Published } from './published-cursors.js';

/** A longer list, in characters, is stored apart. That is about a hundred subscriptions. */
const LONGEST_INLINE = 8 * 1024;
/** Up to this many cursors stay in a short record, so that a live query which joins one does not rewrite the list. */
const MOST_INLINE_CURSORS = 16;
/** An unchanged list is written again after this many heartbeats, in case the store has lost it. */
const REWRITE_LIST_AFTER = 300;

export class OwnRecord {
  readonly #keys: { readonly member: string; readonly list: string };
  readonly #ttlMs: number;
  #record: Revision | undefined;
  #list: { readonly stored: Revision; readonly text: string; uses: number } | undefined;
  #last: { readonly subscriptions: Published['subscriptions']; readonly text: string } | undefined;
  #hasBegunList = false;

  constructor(keys: MemberKeys, member: string, ttlMs: number) {
    this.#keys = { member: keys.members + member, list: keys.lists + member };
    this.#ttlMs = ttlMs;
  }

  /**
   * Stores a heartbeat. Returns `false` if the others have deleted the record. `mayShorten` says that every other member
   * can read a short record.
   */
  async write(records: Records, { subscriptions, cursors }: Published, mayShorten: boolean): Promise<boolean> {
    const [key, ttlMs, previous] = [this.#keys.member, this.#ttlMs, this.#record];
    const text = mayShorten ? this.#textOf(subscriptions) : '';
    const sentAt = cursors && Date.now();
    if (text.length > LONGEST_INLINE) {
      const [inline, apart] = cursors && cursors.length > MOST_INLINE_CURSORS ? [undefined, cursors] : [cursors];
      const list = { subscriptions, cursors: apart };
      const { revision } = await this.#writeList(records, list, apart ? text + JSON.stringify(apart) : text);
      this.#record = await records.write(
        key,
        SHORT_MEMBER,
        { ttlMs, list: revision, sentAt, cursors: inline },
        previous,
      );
    } else {
      const record = { ttlMs, reads: SHORT_MEMBER.version, subscriptions, sentAt, cursors };
      this.#record = await records.write(key, MEMBER, record, previous);
    }
    return this.#record !== undefined;
  }

  /** Deletes the records, also if a write that was given up has changed their revisions. */
  async remove(records: Records): Promise<void> {
    await removeAnyRevision(records, this.#keys.member, this.#record);
    if (this.#hasBegunList) await removeAnyRevision(records, this.#keys.list, this.#list?.stored);
  }

  #textOf(subscriptions: Published['subscriptions']): string {
    if (this.#last?.subscriptions !== subscriptions)
      this.#last = { subscriptions, text: JSON.stringify(subscriptions) };
    return this.#last.text;
  }

  async #writeList(records: Records, list: SubscriptionList, text: string): Promise<Revision> {
    if (this.#list?.text === text && this.#list.uses++ < REWRITE_LIST_AFTER) return this.#list.stored;
    this.#hasBegunList = true;
    // Nobody else writes this key, so a conflict means that the store has lost the record, or has an older one.
    for (let previous = this.#list?.stored; ; previous = await records.revisionOf(this.#keys.list)) {
      const stored = await records.write(this.#keys.list, SUBSCRIPTION_LIST, list, previous);
      if (!stored) continue;
      this.#list = { stored, text, uses: 0 };
      return stored;
    }
  }
}

export async function removeAnyRevision(records: Records, key: string, last?: Revision): Promise<void> {
  let record = last ?? (await records.revisionOf(key));
  while (record && !(await records.remove(record))) record = await records.revisionOf(key);
}
