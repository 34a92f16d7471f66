export type Target = { readonly atLeast: number } | { readonly atMost: number };

export const formatCount = (number: number) => Math.round(number).toLocaleString('en');

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  return (sorted[Math.floor(place)]! + sorted[Math.ceil(place)]!) / 2;
}

export const median = (values: readonly number[]) => quantile(values, 0.5);

/** Prints each median with its range, and its ratio to the first median. */
export function table(results: Map<string, number[]>, unit: string): void {
  const [base] = Array.from(results.values(), median) as [number];
  for (const [name, values] of results) {
    const spread =
      values.length > 1 ? `  (${formatCount(Math.min(...values))} to ${formatCount(Math.max(...values))})` : '';
    console.log(
      `  ${name.padEnd(28)} ${formatCount(median(values)).padStart(8)}${unit}  ${(median(values) / base).toFixed(2)}x${spread}`,
    );
  }
}

/** Prints a ratio against a target that it must meet, or an aim that it should. Returns whether it does. */
export function checkTarget(what: string, ratio: number, target: Target, kind: 'target' | 'aim' = 'target'): boolean {
  const met = 'atLeast' in target ? ratio >= target.atLeast : ratio <= target.atMost;
  const goal = 'atLeast' in target ? `at least ${target.atLeast}x` : `at most ${target.atMost}x`;
  console.log(
    `  ${what} ${ratio.toFixed(2)}x: the ${kind} of ${goal} is ${met ? 'met' : kind === 'aim' ? 'missed' : 'MISSED'}.`,
  );
  return met;
}

/** Prints a number against the most that it must be, and the most that it should be. Returns whether it meets the first. */
export function checkNumber(what: string, number: number, { target, aim }: { target: number; aim: number }): boolean {
  const verdicts = [number <= target ? 'met' : 'MISSED', number <= aim ? 'met' : 'missed'];
  console.log(
    `  ${what} ${number}: the target of ${target} is ${verdicts[0]}, and the aim of ${aim} is ${verdicts[1]}.`,
  );
  return number <= target;
}

/** Prints the table, and checks the ratio of the second result to the first. */
export function report(results: Map<string, number[]>, unit: string, target: Target, aim?: Target): boolean {
  const [base, measured] = Array.from(results.values(), median) as [number, number];
  table(results, unit);
  const met = checkTarget('At', measured / base, target);
  if (aim) checkTarget('At', measured / base, aim, 'aim');
  return met;
}
