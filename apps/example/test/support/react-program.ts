import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { scratchFolder } from '../../../../test/support/compiling.ts';

export const inExample = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Builds the guide's server and a page for it, and returns the server's file. */
export async function buildProgram(pageEntry = 'react/main.tsx') {
  const outdir = scratchFolder(inExample(''));
  await build({ entryPoints: { main: inExample(pageEntry) }, outdir, bundle: true, format: 'esm', jsx: 'automatic' });
  await build({ entryPoints: [inExample('react/server.ts')], outdir });
  return join(outdir, 'server.js');
}
