// Checks a tarball with publint and attw. It calls their libraries, since a process for each would take far longer.

import { readFileSync } from 'node:fs';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';

async function problemsOf({ tarball, manifest }) {
  const bytes = new Uint8Array(readFileSync(tarball));
  const { messages, pkg } = await publint({ pack: { tarball: bytes.buffer }, level: 'warning' });
  const contents = createPackageFromTarballData(bytes);
  const lacking = ['README.md', 'LICENSE'].filter(
    (file) => !contents.fileExists(`/node_modules/${manifest.name}/${file}`),
  );
  const problems = [
    ...messages.map((message) => `publint: ${formatMessage(message, pkg)}`),
    ...lacking.map((file) => `has no ${file}`),
  ];
  // The command's package exports nothing, so it has no types to check.
  if (!manifest.exports) return problems;
  const analysis = await checkPackage(contents);
  if (!analysis.types) return [...problems, 'attw: has no types'];
  return [
    ...problems,
    ...analysis.problems.map((problem) => `attw: ${JSON.stringify({ ...problem, trace: undefined })}`),
  ];
}

/** A line for each problem in what `pack` has made. */
export async function problemsIn(packages) {
  const lines = [];
  for (const packed of packages) {
    for (const problem of await problemsOf(packed)) lines.push(`${packed.manifest.name} ${problem}`);
  }
  return lines;
}
