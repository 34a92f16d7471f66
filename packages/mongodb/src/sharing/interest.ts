import { isRegExp } from 'node:util/types';
import type { Definition } from '@tailrace/core';
import type { LocalFilter } from '@tailrace/filter/internal';
import type { Db } from 'mongodb';
import type { PlannedSource } from '../member/plan.js';
import type { Namespace } from '../server/catalog.js';
import { decrypts } from '../server/encryption.js';

/** The events that a member wants from a shared cursor, its partition aside. */
export interface Interest {
  /** Equal for members that want the same events. */
  readonly key: string;
  readonly info: PlannedSource;
  readonly filter: LocalFilter;
  /**
   * Collections that did not exist when `info` was read, and whose collation would change what the filter selects. The
   * member must plan again before it takes an event of theirs.
   */
  readonly awaited: readonly Namespace[];
}

/** `false` if it is known without asking the server that the subscription needs cursors of its own. */
export function mayShare(db: Db, { cursor, filter, needs }: Definition): boolean {
  return cursor !== 'own' && !filter.pipeline?.length && !needs?.wholeTransactions && !decrypts(db);
}

/** Gives `undefined` if the member needs a cursor of its own. */
export function interestOf(definition: Definition, info: PlannedSource): Interest | undefined {
  const { local: filter, partitioning, inheritsCollation } = info.plan;
  if (!filter || !mayShare(info.db, definition) || info.selection.byDatabase) return undefined;
  // With neither, the member would have to ask the server about most events.
  if (!filter.isDecidable && filter.equalities.length === 0) return undefined;
  const awaited = inheritsCollation && filter.dependsOnCollation ? info.plan.awaited : [];
  const parts = [definition.source, filter.text, partitioning.name, Object.keys(partitioning.notes), awaited];
  const key = JSON.stringify(parts, (_, value: unknown) => (isRegExp(value) ? { pattern: String(value) } : value));
  return { key, info, filter, awaited };
}

/** Whether the server must send pre- and post-images. Only members that agree on that share a cursor. */
export function needsExactImages({ info }: Interest): boolean {
  return info.plan.filter.needsPreImage;
}
