// Finds the members that may want an event: by its namespace, then by the values that their filters ask for, and then by
// its partition. None of these steps looks at the members that the event does not concern.

import { FilterIndex, type LocalFilter } from '@tailrace/filter/internal';
import type { DecodedEvent, ServerEvent } from '../change/event.js';
import type { LookupFilters } from '../lookup/lookup-cursor.js';
import { lacksKey } from '../member/missing-key.js';
import type { Interest } from './interest.js';
import type { Covered } from './shared-plan.js';

/** A pattern can match any number of collections over time, so the routes are forgotten at this many. */
const MOST_ROUTES = 50_000;

export interface Recipient {
  readonly interest: Interest;
  readonly partition: number;
}

/** The members of one interest, by partition. */
interface Audience<M> {
  readonly interest: Interest;
  readonly members: Map<number, Set<M>>;
}

/** What the router knows about one collection. */
interface Route<M> {
  readonly audiences: readonly Audience<M>[];
  readonly index: FilterIndex<Audience<M>>;
  /** The filters that need the documents of its updates. */
  readonly lookups: readonly LocalFilter[];
  /** Those who planned while it did not exist. */
  readonly awaiting: readonly Audience<M>[];
}

/** It covers the interests and partitions of the members that it is made with. Such members may then come and go. */
export class Router<M extends Recipient> {
  /** Whether any interest has `awaited` collections. */
  readonly awaitsCollections: boolean;
  readonly #audiences = new Map<string, Audience<M>>();
  /** Interests with a pattern of databases are under `undefined`. */
  readonly #byDatabase = new Map<string | undefined, Audience<M>[]>();
  readonly #routes = new Map<string, Route<M>>();

  constructor(members: readonly M[]) {
    for (const { interest, partition } of members) {
      const audience = this.#audiences.get(interest.key) ?? this.#addAudience(interest);
      audience.members.set(partition, new Set());
    }
    this.awaitsCollections = members.some(({ interest }) => interest.awaited.length > 0);
  }

  get covered(): Covered[] {
    return Array.from(this.#audiences.values(), ({ interest, members }) => ({
      interest,
      partitions: new Set(members.keys()),
    }));
  }

  covers(member: M): boolean {
    return this.#peersOf(member) !== undefined;
  }

  add(member: M): void {
    this.#peersOf(member)!.add(member);
  }

  /** Returns whether the router now covers something that no member wants. */
  delete(member: M): boolean {
    const peers = this.#peersOf(member)!;
    return peers.delete(member) && peers.size === 0;
  }

  readonly lookups: LookupFilters = ({ database, name }) => this.#routeOf({ db: database, coll: name })!.lookups;

  /** The members that planned while the event's collection did not exist. */
  awaiting({ fields }: DecodedEvent): M[] {
    return (this.#routeOf(fields.ns)?.awaiting ?? []).flatMap(membersOf);
  }

  /** Calls `visit` for each member whose filter selects the event, or cannot tell without the server. */
  route(event: DecodedEvent, visit: (member: M) => void): void {
    const { fields, error } = event;
    const route = this.#routeOf(fields.ns);
    if (fields.operationType === 'drop' || fields.operationType === 'rename') {
      const audiences = new Set([route, this.#routeOf(fields.to)].flatMap((each) => each?.audiences ?? []));
      return [...audiences].flatMap(membersOf).forEach((member) => visit(member));
    }
    if (!fields.documentKey) return;
    route?.index.forEachCandidate(fields, (audience) => {
      const { filter, info } = audience.interest;
      const { partitioning } = info.plan;
      const isKeyless = partitioning.keyFromShardKey !== undefined && lacksKey(event, partitioning.keyFromShardKey);
      const lacksImage = filter.lacksImage(fields);
      const members =
        isKeyless || lacksImage ? membersOf(audience) : audience.members.get(partitioning.partitionOf(fields));
      if (!members || (!lacksImage && filter.select(fields, error !== undefined) === 'drop')) return;
      for (const member of members) visit(member);
    });
  }

  #peersOf({ interest, partition }: M): Set<M> | undefined {
    return this.#audiences.get(interest.key)?.members.get(partition);
  }

  #addAudience(interest: Interest): Audience<M> {
    const audience = { interest, members: new Map<number, Set<M>>() };
    this.#audiences.set(interest.key, audience);
    for (const database of interest.info.selection.databases ?? [undefined]) {
      if (!this.#byDatabase.get(database)?.push(audience)) this.#byDatabase.set(database, [audience]);
    }
    return audience;
  }

  #routeOf(namespace: ServerEvent['ns']): Route<M> | undefined {
    if (namespace?.coll === undefined) return undefined;
    const name = `${namespace.db}.${namespace.coll}`;
    let route = this.#routes.get(name);
    if (!route) {
      if (this.#routes.size === MOST_ROUTES) this.#routes.clear();
      this.#routes.set(name, (route = this.#buildRoute(namespace.db, namespace.coll)));
    }
    return route;
  }

  #buildRoute(database: string, collection: string): Route<M> {
    const audiences = [database, undefined]
      .flatMap((each) => this.#byDatabase.get(each) ?? [])
      .filter(({ interest }) => interest.info.selection.has(database, collection));
    const index = new FilterIndex<Audience<M>>();
    for (const audience of audiences) index.add(audience.interest.filter, audience);
    const lookups = audiences.flatMap(({ interest: { info, filter } }) =>
      info.plan.images === 'latest' && info.plan.filter.needsPostImage ? [filter] : [],
    );
    const awaiting = audiences.filter(({ interest }) =>
      interest.awaited.some((each) => each.database === database && each.name === collection),
    );
    return { audiences, index, lookups, awaiting };
  }
}

function membersOf<M>({ members }: Audience<M>): M[] {
  return [...members.values()].flatMap((peers) => [...peers]);
}
