export type Way = 'MONGOD' | 'PATH' | 'micromamba' | 'download' | 'docker';

/** An explicit choice has no fallback: a run must not pass on another server than the one asked for. */
export function waysToTry(env: Record<string, string | undefined>): Way[] {
  if (env.TAILRACE_TEST_DOCKER === '1') return ['docker'];
  if (env.MONGOD) return ['MONGOD'];
  return ['PATH', 'micromamba', 'download', 'docker'];
}

const MONGODB = {
  name: 'MongoDB',
  advice: 'Set MONGOD to a mongod of version 7.0 or later, put one on the PATH, or install micromamba or Docker.',
};

export async function firstThatWorks<W extends Way, T>(
  ways: W[],
  attempt: (way: W) => Promise<T>,
  { name, advice } = MONGODB,
): Promise<T> {
  const reasons: string[] = [];
  for (const way of ways) {
    try {
      return await attempt(way);
    } catch (error) {
      reasons.push(`  ${way}: ${error instanceof Error ? error.message : String(error)}`);
    }
  }
  throw new Error([`Found no ${name} server to run.`, ...reasons, advice].join('\n'));
}
