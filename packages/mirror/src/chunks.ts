/** Cuts a list where the sizes would add up past `limit`. An item that is larger stands alone. */
export function* chunks<T>(items: Iterable<T>, limit: number, sizeOf: (item: T) => number): Iterable<T[]> {
  let chunk: T[] = [];
  let total = 0;
  for (const item of items) {
    const size = sizeOf(item);
    if (chunk.length > 0 && total + size > limit) {
      yield chunk;
      [chunk, total] = [[], 0];
    }
    chunk.push(item);
    total += size;
  }
  if (chunk.length > 0) yield chunk;
}
