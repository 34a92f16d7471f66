import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';

export const inExample = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Inside the example, so that the packages resolve. */
export function scratchFolder() {
  mkdirSync(inExample('.scratch'), { recursive: true });
  const folder = mkdtempSync(inExample('.scratch/react-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Builds the guide's server and a page for it, and returns the server's file. */
export async function buildProgram(pageEntry = 'react/main.tsx') {
  const outdir = scratchFolder();
  await build({ entryPoints: { main: inExample(pageEntry) }, outdir, bundle: true, format: 'esm', jsx: 'automatic' });
  await build({ entryPoints: [inExample('react/server.ts')], outdir });
  return join(outdir, 'server.js');
}
