export type Target = { readonly atLeast: number } | { readonly atMost: number };

export const whole = (number: number) => Math.round(number).toLocaleString('en');

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  return (sorted[Math.floor(place)]! + sorted[Math.ceil(place)]!) / 2;
}

export const median = (values: readonly number[]) => quantile(values, 0.5);

/** Prints each median with its spread, and its ratio to the first. */
export function table(results: Map<string, number[]>, unit: string): void {
  const [base] = Array.from(results.values(), median) as [number];
  for (const [name, values] of results) {
    const spread = values.length > 1 ? `  (${whole(Math.min(...values))} to ${whole(Math.max(...values))})` : '';
    console.log(
      `  ${name.padEnd(28)} ${whole(median(values)).padStart(8)}${unit}  ${(median(values) / base).toFixed(2)}x${spread}`,
    );
  }
}

/** Prints a ratio against what it must reach, or only aims at. Returns whether it does. */
export function judge(what: string, ratio: number, target: Target, kind: 'target' | 'aim' = 'target'): boolean {
  const met = 'atLeast' in target ? ratio >= target.atLeast : ratio <= target.atMost;
  const goal = 'atLeast' in target ? `at least ${target.atLeast}x` : `at most ${target.atMost}x`;
  console.log(
    `  ${what} ${ratio.toFixed(2)}x: the ${kind} of ${goal} is ${met ? 'met' : kind === 'aim' ? 'missed' : 'MISSED'}.`,
  );
  return met;
}

/** The table, and a verdict on the second against the first. */
export function report(results: Map<string, number[]>, unit: string, target: Target, aim?: Target): boolean {
  const [base, judged] = Array.from(results.values(), median) as [number, number];
  table(results, unit);
  const met = judge('At', judged / base, target);
  if (aim) judge('At', judged / base, aim, 'aim');
  return met;
}
