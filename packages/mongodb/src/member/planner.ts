// Makes one member's plans, for as long as it runs.
//
// The catalog says what a collection is now, but a member that is behind reads changes from before. If the collection has
// been dropped or renamed since, planning from the catalog would filter those changes under the wrong collation. So a
// collection keeps the collation that the member first saw, until the member has passed its drop.

import type { Definition, GapItem, ResumePoint } from '@tailrace/core';
import type { Db } from 'mongodb';
import type { CollectionFacts, Namespace } from '../server/catalog.js';
import { readDeployment } from '../server/deployment.js';
import { readSourceInfo, type SourceInfo } from '../server/source-info.js';
import { inheritsCollation, planOf, type PlannedSource } from './plan.js';

export class Planner {
  readonly #db: Db;
  readonly #definition: Definition;
  readonly #resumePoint: ResumePoint;
  #leavesAllToServer = false;
  #collated: readonly CollectionFacts[] | undefined;
  /** The last plan, while it is good for another cursor. */
  #last: PlannedSource | undefined;

  constructor(db: Db, definition: Definition, resumePoint: ResumePoint) {
    this.#db = db;
    this.#definition = definition;
    this.#resumePoint = resumePoint;
  }

  /** For a move to another cursor. It lists no collection if it can avoid that, since a pattern may have thousands. */
  async reuse(signal: AbortSignal): Promise<PlannedSource> {
    const last = this.#last;
    if (!last || last.plan.awaited.length > 0) return this.refresh(signal);
    return { ...last, deployment: await readDeployment(this.#db, signal) };
  }

  async refresh(signal: AbortSignal): Promise<PlannedSource> {
    const definition = this.#definition;
    const needsCatalog = inheritsCollation(definition);
    const info = await readSourceInfo(this.#db, definition.source, signal, { needsCatalog });
    signal.throwIfAborted();
    const kept = this.#collated;
    const added = info.collections.filter((each) => !kept || (isByName(info) && !kept.some(isNamed(each))));
    const collated = [...(kept ?? []), ...added];
    const plan = planOf(definition, this.#resumePoint, info, { leavesAllToServer: this.#leavesAllToServer, collated });
    this.#collated = collated;
    return (this.#last = { ...info, plan });
  }

  /** The member has skipped lost history, in which any collection may have been replaced. */
  forget(): void {
    this.#collated = this.#last = undefined;
  }

  /** Whether the server is to look documents up from now on. */
  leaveAllToServer(leavesAll: boolean): void {
    this.#leavesAllToServer = leavesAll;
    this.#last = undefined;
  }

  /**
   * Returns whether the member must plan again, because a collection that it names has gone, and may come back as a view
   * or with another collation.
   */
  passed(info: SourceInfo, { database, collection }: GapItem): boolean {
    if (!isByName(info)) return false;
    this.#collated = this.#collated?.filter((each) => !isNamed({ database: database!, name: collection! })(each));
    this.#last = undefined;
    return true;
  }
}

const isByName = ({ selection }: SourceInfo) => selection.databases !== undefined && selection.names !== undefined;
const isNamed = (wanted: Namespace) => (each: Namespace) =>
  each.database === wanted.database && each.name === wanted.name;
