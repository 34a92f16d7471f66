/**
 * Makes a value once for all copies of Tailrace in the process, such as its ES build and its CommonJS build. The copies may
 * be of different releases, so a value that gets another shape needs another name.
 */
export function processWide<T>(name: string, make: () => T): T {
  const values = globalThis as Record<symbol, T | undefined>;
  return (values[Symbol.for(`tailrace.${name}`)] ??= make());
}
