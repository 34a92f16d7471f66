export type Target = { readonly atLeast: number } | { readonly atMost: number };

export const whole = (number: number) => Math.round(number).toLocaleString('en');

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Prints each median with its spread and its ratio to the first. The target is for the second. Returns if it is met. */
export function report(results: Map<string, number[]>, unit: string, target: Target): boolean {
  const [base, judged] = Array.from(results.values(), median) as [number, number];
  for (const [name, values] of results) {
    const spread = `${whole(Math.min(...values))} to ${whole(Math.max(...values))}`;
    const ratio = (median(values) / base).toFixed(2);
    console.log(`  ${name.padEnd(24)} ${whole(median(values)).padStart(8)}${unit}  ${ratio}x  (${spread})`);
  }
  const met = 'atLeast' in target ? judged / base >= target.atLeast : judged / base <= target.atMost;
  const goal = 'atLeast' in target ? `at least ${target.atLeast}x` : `at most ${target.atMost}x`;
  console.log(`  The target of ${goal} is ${met ? 'met' : 'MISSED'}.`);
  return met;
}
