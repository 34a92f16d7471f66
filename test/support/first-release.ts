import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/workspace.js';
import { run } from './installing.js';

const COMMIT = '5e683fc';
const PACKAGES = [
  'blocking',
  'catch-up',
  'competing',
  'core',
  'durable',
  'filter',
  'live-query',
  'mongodb',
  'starter',
  'store-mongodb',
];
const LIBRARIES = ['mongodb', 'mongodb-connection-string-url', 'pino', 'zod'];

/** A shallow clone lacks it. */
export function hasFirstRelease() {
  try {
    execFileSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: root, stdio: 'ignore' });
    return true;
  } catch {
    return false;
  }
}

/** Builds the first release from the repository's history, with the checkout's libraries. Gives its starter's path. */
export async function buildFirstRelease(folder) {
  const archive = join(folder, 'release.tar');
  await run(
    root,
    'git',
    'archive',
    '--output',
    archive,
    COMMIT,
    'tsconfig.base.json',
    ...PACKAGES.map((name) => `packages/${name}`),
  );
  await run(folder, 'tar', '-xf', archive);
  const modules = join(folder, 'node_modules');
  mkdirSync(join(modules, '@tailrace'), { recursive: true });
  for (const name of PACKAGES) symlinkSync(join(folder, 'packages', name), join(modules, '@tailrace', name));
  for (const name of LIBRARIES)
    symlinkSync(realpathSync(join(root, 'packages/starter/node_modules', name)), join(modules, name));
  symlinkSync(join(root, 'node_modules/@types'), join(modules, '@types'));
  await run(
    folder,
    process.execPath,
    join(root, 'node_modules/typescript/bin/tsc'),
    '-b',
    '--noCheck',
    'packages/starter',
  );
  return join(folder, 'packages/starter/dist/index.js');
}
