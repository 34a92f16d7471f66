import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** `name` is without the scope. */
export function publishedPackages() {
  return ['packages', 'apps']
    .map((parent) => join(root, parent))
    .flatMap((parent) => readdirSync(parent).map((child) => join(parent, child)))
    .filter((folder) => existsSync(join(folder, 'package.json')))
    .map((folder) => ({ folder, manifest: manifestIn(folder) }))
    .filter(({ manifest }) => !manifest.private)
    .map((found) => ({ ...found, name: found.manifest.name.split('/')[1] }));
}

/** Packs what is built. By pnpm, as a release does, since npm would leave the root's licence out. */
export async function pack(destination) {
  const packages = publishedPackages();
  const filters = packages.map(({ manifest }) => `--filter=${manifest.name}`);
  const args = ['-y', manifestIn(root).packageManager, '-r', ...filters, 'pack', '--pack-destination', destination];
  await promisify(execFile)('npx', args, { cwd: root });
  return packages.map((found) => ({
    ...found,
    tarball: join(destination, `tailrace-${found.name}-${found.manifest.version}.tgz`),
  }));
}
