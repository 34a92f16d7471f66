// Checks the tarballs with publint and attw. It calls their libraries, since a process for each would take far longer.

import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { pack } from './pack.js';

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

const folder = mkdtempSync(join(tmpdir(), 'tailrace-pack-'));
try {
  for (const packed of await pack(folder)) {
    for (const problem of await problemsOf(packed)) {
      console.error(`${packed.manifest.name} ${problem}`);
      process.exitCode = 1;
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
