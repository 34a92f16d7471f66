// Packs every package, and fails if a tarball has a problem.

import { withTarballs } from './pack.js';
import { problemsIn } from './tarball-problems.js';

for (const problem of await withTarballs(problemsIn)) {
  console.error(problem);
  process.exitCode = 1;
}
