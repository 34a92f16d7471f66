/** One subscription's partitions, and the members that want them. */
export interface AssignmentInput {
  readonly partitions: number;
  readonly members: readonly { readonly id: string; readonly owns: readonly number[] }[];
}

interface Quotas {
  /** The subscription's place among the inputs. */
  readonly index: number;
  readonly members: readonly string[];
  /** The partitions that each member has now, and may keep. */
  readonly owned: Map<string, number[]>;
  /** How many partitions every member gets. */
  readonly base: number;
  /** The members that get one more. */
  readonly extra: Set<string>;
  readonly partitions: number;
}

interface Move {
  readonly quotas: Quotas;
  readonly from: string;
  readonly to: string;
}

/**
 * For each subscription, the member that each partition should have. Every process computes this by itself, so the
 * result must not depend on the order of the members, nor differ between releases.
 *
 * It is balanced: within a subscription, quotas differ by at most one, and the extra partitions go to the members with
 * the fewest over all subscriptions. It is sticky: a partition moves only if the balance demands it.
 */
export function assign(inputs: readonly AssignmentInput[]): string[][] {
  const all = inputs.map(quotasOf);
  const load = new Map<string, number>();
  const add = (member: string, count: number) => load.set(member, (load.get(member) ?? 0) + count);
  for (const { members, base, extra } of all)
    for (const member of members) add(member, base + Number(extra.has(member)));

  for (const quotas of all) {
    const { members, extra, partitions } = quotas;
    while (members.length > 0 && extra.size < partitions % members.length) {
      const lightest = lightestWithoutExtra(quotas, load)!;
      extra.add(lightest);
      add(lightest, 1);
    }
  }
  if (isEven(load)) return all.map(place);

  const candidates = new Candidates(all);
  for (let move; !isEven(load) && (move = bestMove(candidates.first(), load));) {
    candidates.move(move);
    add(move.from, -1);
    add(move.to, 1);
  }
  return all.map(place);
}

const isEven = (load: Map<string, number>) => Math.max(...load.values()) - Math.min(...load.values()) < 2;

/**
 * The subscriptions, grouped by all that `bestMove` looks at. Of those that are alike it would choose the first, so it
 * need not look at the others. Without this, spreading many subscriptions over a new member would take quadratic time.
 */
class Candidates {
  /** Each group is in descending order, so its first subscription is at its end. */
  readonly #groups = new Map<string, Quotas[]>();

  constructor(all: readonly Quotas[]) {
    for (const quotas of all.toReversed()) this.#add(quotas);
  }

  /** The first subscription of each group, in their order. */
  first(): Quotas[] {
    return Array.from(this.#groups.values(), (group) => group.at(-1)!).sort((a, b) => a.index - b.index);
  }

  move({ quotas, from, to }: Move): void {
    const name = groupNameOf(quotas);
    const group = this.#groups.get(name)!;
    group.pop();
    if (group.length === 0) this.#groups.delete(name);
    quotas.extra.delete(from);
    quotas.extra.add(to);
    this.#add(quotas);
  }

  #add(quotas: Quotas): void {
    const name = groupNameOf(quotas);
    if (!this.#groups.has(name)) this.#groups.set(name, []);
    const group = this.#groups.get(name)!;
    let [low, high] = [0, group.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (group[middle]!.index > quotas.index) low = middle + 1;
      else high = middle;
    }
    group.splice(low, 0, quotas);
  }
}

function groupNameOf({ members, owned, base, extra }: Quotas): string {
  return JSON.stringify([members, members.map((member) => owned.get(member)!.length > base), [...extra]]);
}

function quotasOf({ partitions, members }: AssignmentInput, at: number): Quotas {
  const sorted = members.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const taken = new Set<number>();
  const isFirstClaim = (index: number) => index < partitions && !taken.has(index) && taken.add(index);
  const owned = new Map(sorted.map(({ id, owns }) => [id, owns.filter(isFirstClaim).sort((a, b) => a - b)]));
  const ids = [...owned.keys()];
  const base = Math.floor(partitions / Math.max(1, ids.length));
  const extra = ids.filter((id) => owned.get(id)!.length > base).slice(0, partitions % Math.max(1, ids.length));
  return { index: at, members: ids, owned, base, extra: new Set(extra), partitions };
}

/** On a tie, it prefers a member that already owns an extra partition. */
function lightestWithoutExtra({ members, owned, base, extra }: Quotas, load: Map<string, number>): string | undefined {
  let best: string | undefined;
  let least = Infinity;
  for (const member of members) {
    const weight = load.get(member)! - (owned.get(member)!.length > base ? 0.5 : 0);
    if (!extra.has(member) && weight < least) [best, least] = [member, weight];
  }
  return best;
}

/** The extra partition whose move narrows the widest gap in load. On a tie, it prefers one that needs no handover. */
function bestMove(all: readonly Quotas[], load: Map<string, number>): Move | undefined {
  let best: Move | undefined;
  let widest = 0;
  for (const quotas of all) {
    const to = quotas.extra.size > 0 ? lightestWithoutExtra(quotas, load) : undefined;
    if (to === undefined) continue;
    for (const from of quotas.extra) {
      const gap = load.get(from)! - load.get(to)!;
      const isFree = quotas.owned.get(to)!.length > quotas.base || quotas.owned.get(from)!.length <= quotas.base;
      const score = gap + (isFree ? 0.5 : 0);
      if (gap >= 2 && score > widest) [best, widest] = [{ quotas, from, to }, score];
    }
  }
  return best;
}

function place({ members, owned, base, extra, partitions }: Quotas): string[] {
  const owners = Array.from<string | undefined>({ length: partitions });
  const vacancies: string[] = [];
  for (const member of members) {
    const quota = base + Number(extra.has(member));
    const kept = owned.get(member)!.slice(0, quota);
    for (const index of kept) owners[index] = member;
    for (let count = kept.length; count < quota; count++) vacancies.push(member);
  }
  let next = 0;
  return members.length === 0 ? [] : owners.map((owner) => owner ?? vacancies[next++]!);
}
