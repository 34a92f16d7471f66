import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Inside the repository, so that the packages resolve. */
export function scratchFolder() {
  mkdirSync(join(root, '.scratch'), { recursive: true });
  const folder = mkdtempSync(join(root, '.scratch', 'docs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Compiles the folder's files as a strict program of a user's. */
export function compile(folder) {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', lib: ['esnext'], types: ['node'] };
  const settings = { ...compilerOptions, moduleDetection: 'force', skipLibCheck: true, experimentalDecorators: true };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions: settings }));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, '-p', folder], { encoding: 'utf8' });
  return { status, output: stdout + stderr };
}
