export interface Contest {
  readonly partitions: number;
  /** Those who would work on it, and what they work on now. */
  readonly members: readonly { readonly id: string; readonly owns: readonly number[] }[];
}

interface Shares {
  readonly members: readonly string[];
  /** What each member may keep. */
  readonly owned: Map<string, number[]>;
  /** What every member gets. */
  readonly base: number;
  /** Those who get one more. */
  readonly extra: Set<string>;
  readonly partitions: number;
}

/**
 * For each contest, the member that each partition should have. Every process computes it from what it sees, so it is
 * pure, and does not depend on the order of members.
 *
 * It is even: within a contest, shares differ by one at most, and the odd ones go to those who have least in all. It is
 * sticky: a partition stays where it is unless that forbids it.
 */
export function assign(contests: readonly Contest[]): string[][] {
  const all = contests.map(sharesOf);
  const load = new Map<string, number>();
  const add = (member: string, count: number) => load.set(member, (load.get(member) ?? 0) + count);
  for (const { members, base, extra } of all)
    for (const member of members) add(member, base + Number(extra.has(member)));

  for (const shares of all) {
    const { members, extra, partitions } = shares;
    while (members.length > 0 && extra.size < partitions % members.length) {
      const lightest = lightestWithoutExtra(shares, load)!;
      extra.add(lightest);
      add(lightest, 1);
    }
  }
  for (let move; (move = bestMove(all, load));) {
    move.shares.extra.delete(move.from);
    move.shares.extra.add(move.to);
    add(move.from, -1);
    add(move.to, 1);
  }
  return all.map(place);
}

function sharesOf({ partitions, members }: Contest): Shares {
  const sorted = members.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const taken = new Set<number>();
  const isFirstClaim = (index: number) => index < partitions && !taken.has(index) && taken.add(index);
  const owned = new Map(sorted.map(({ id, owns }) => [id, owns.filter(isFirstClaim).sort((a, b) => a - b)]));
  const ids = [...owned.keys()];
  const base = Math.floor(partitions / Math.max(1, ids.length));
  const extra = ids.filter((id) => owned.get(id)!.length > base).slice(0, partitions % Math.max(1, ids.length));
  return { members: ids, owned, base, extra: new Set(extra), partitions };
}

/** Of equals, one who has the partition already. */
function lightestWithoutExtra({ members, owned, base, extra }: Shares, load: Map<string, number>): string | undefined {
  let best: string | undefined;
  let least = Infinity;
  for (const member of members) {
    const weight = load.get(member)! - (owned.get(member)!.length > base ? 0.5 : 0);
    if (!extra.has(member) && weight < least) [best, least] = [member, weight];
  }
  return best;
}

/** The odd share whose move narrows the widest gap. Of equals, one that moves no partition. */
function bestMove(all: readonly Shares[], load: Map<string, number>) {
  if (Math.max(...load.values()) - Math.min(...load.values()) < 2) return undefined;
  let best: { shares: Shares; from: string; to: string } | undefined;
  let widest = 0;
  for (const shares of all) {
    const to = shares.extra.size > 0 ? lightestWithoutExtra(shares, load) : undefined;
    if (to === undefined) continue;
    for (const from of shares.extra) {
      const gap = load.get(from)! - load.get(to)!;
      const isFree = shares.owned.get(to)!.length > shares.base || shares.owned.get(from)!.length <= shares.base;
      const score = gap + (isFree ? 0.5 : 0);
      if (gap >= 2 && score > widest) [best, widest] = [{ shares, from, to }, score];
    }
  }
  return best;
}

function place({ members, owned, base, extra, partitions }: Shares): string[] {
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
