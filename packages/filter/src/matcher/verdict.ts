/** The result of a test. `undefined` means that only the server can decide. */
export type Verdict = boolean | undefined;
export type Test<T = unknown> = (value: T) => Verdict;

export const UNSURE: Test = () => undefined;

export function either(a: Verdict, b: Verdict): Verdict {
  if (a === true || b === true) return true;
  return a === false && b === false ? false : undefined;
}

/** For a value that the server may or may not test. If it passes, the result is unsure instead of true. */
export function unsureIfTrue(verdict: Verdict): Verdict {
  return verdict === false ? false : undefined;
}

export function some<T>(values: readonly T[], test: Test<T>): Verdict {
  let verdict: Verdict = false;
  for (const value of values) {
    verdict = either(verdict, test(value));
    if (verdict === true) break;
  }
  return verdict;
}

export function anyOf<T>(tests: readonly Test<T>[]): Test<T> {
  return decidedBy(true, tests);
}

export function allOf<T>(tests: readonly Test<T>[]): Test<T> {
  return decidedBy(false, tests);
}

export function not<T>(test: Test<T>): Test<T> {
  return (value) => {
    const verdict = test(value);
    return verdict === undefined ? undefined : !verdict;
  };
}

function decidedBy<T>(decisive: boolean, tests: readonly Test<T>[]): Test<T> {
  if (tests.length === 1) return tests[0]!;
  return (value) => {
    let unsure = false;
    for (const test of tests) {
      const verdict = test(value);
      if (verdict === decisive) return decisive;
      if (verdict === undefined) unsure = true;
    }
    return unsure ? undefined : !decisive;
  };
}
