import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildCommonJs } from './commonjs.js';
import { manifestIn, publishedPackages, root } from './workspace.js';

/** Packs what tsc has built, with its CommonJS build. It uses pnpm, because npm would leave the root's licence out. */
export async function pack(destination) {
  buildCommonJs();
  const packages = publishedPackages();
  const filters = packages.map(({ manifest }) => `--filter=${manifest.name}`);
  const args = ['-y', manifestIn(root).packageManager, '-r', ...filters, 'pack', '--pack-destination', destination];
  await promisify(execFile)('npx', args, { cwd: root, maxBuffer: 2 ** 26 });
  return packages.map((found) => ({
    ...found,
    tarball: join(destination, `tailrace-${found.name}-${found.manifest.version}.tgz`),
  }));
}

/** Packs into a folder that lasts until `use` has settled. */
export async function withTarballs(use) {
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-pack-'));
  try {
    return await use(await pack(folder));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
