import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** Every package and app. `name` has no scope, `path` is relative to the root, and `folder` is absolute. */
export function workspacePackages() {
  return ['packages', 'apps']
    .flatMap((parent) =>
      readdirSync(join(root, parent))
        .sort()
        .map((child) => `${parent}/${child}`),
    )
    .filter((path) => existsSync(join(root, path, 'package.json')))
    .map((path) => {
      const folder = join(root, path);
      const manifest = manifestIn(folder);
      return { name: manifest.name.split('/')[1], path, folder, manifest };
    });
}

export const publishedPackages = () => workspacePackages().filter(({ manifest }) => !manifest.private);

/** Packs what is built. It uses pnpm, as a release does, because npm would leave the root's licence out. */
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
