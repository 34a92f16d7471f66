import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const TSC = join(root, 'node_modules/typescript/bin/tsc');

/** Where an install from a git URL finds the libraries, relative to the root. `prepare.js` fills it. */
export const LINKED_FOLDER = 'dist';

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

/** An app such as the command exports nothing. */
export const isLibrary = ({ manifest }) => 'exports' in manifest;

export const publishedLibraries = () => publishedPackages().filter(isLibrary);
