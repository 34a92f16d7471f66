// Derives everything that lists the packages from the packages' own manifests, for the tools that cannot do so
// themselves. With --check it writes nothing, and fails if a file is out of date. It runs before the dependencies are
// installed, so it imports none.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { withEntryPoints } from './entry-points.js';
import { isLibrary, LINKED_FOLDER, publishedPackages, root, workspacePackages } from './workspace.js';

const SCOPE = '@tailrace/';

const all = workspacePackages();
const published = publishedPackages();
const libraries = published.filter(isLibrary);

const isSibling = (name) => name.startsWith(SCOPE);
const siblingsOf = ({ dependencies, peerDependencies }) =>
  Object.keys({ ...dependencies, ...peerDependencies })
    .filter(isSibling)
    .sort();
const sortedByKey = (entries) => Object.fromEntries(entries.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))));

/** An install from a git URL installs only the root. So the root holds every package, and needs all that they need. */
function rootManifest(current) {
  const apps = published.filter((each) => !isLibrary(each));
  const dependencies = thirdPartyRanges((manifest) => manifest.dependencies);
  // An optional peer is left out. Its range would refuse an application that has another version and no use for the package.
  const peers = [...thirdPartyRanges(requiredPeersOf)].filter(([name]) => !dependencies.has(name));
  return {
    ...current,
    bin: Object.fromEntries(
      published.flatMap(({ path, manifest }) =>
        Object.entries(manifest.bin ?? {}).map(([command, file]) => [command, posix.join(path, file)]),
      ),
    ),
    files: [
      LINKED_FOLDER,
      ...apps.flatMap(({ path, manifest }) =>
        ['package.json', ...manifest.files].filter((file) => !file.startsWith('!')).map((file) => `${path}/${file}`),
      ),
      '!**/.tsbuildinfo',
    ],
    dependencies: sortedByKey([
      ...libraries.map(({ name, manifest }) => [manifest.name, `file:${LINKED_FOLDER}/${name}`]),
      ...dependencies,
    ]),
    // In the clone that npm builds, these take the place of the links above, whose folders the build has yet to make.
    devDependencies: sortedByKey([
      ...libraries.map(({ path, manifest }) => [manifest.name, `file:${path}`]),
      ...Object.entries(current.devDependencies).filter(([name]) => !isSibling(name)),
    ]),
    peerDependencies: sortedByKey(peers),
  };
}

function requiredPeersOf({ peerDependencies = {}, peerDependenciesMeta = {} }) {
  return Object.fromEntries(Object.entries(peerDependencies).filter(([name]) => !peerDependenciesMeta[name]?.optional));
}

function thirdPartyRanges(rangesOf) {
  const ranges = new Map();
  for (const { path, manifest } of published) {
    for (const [name, range] of Object.entries(rangesOf(manifest) ?? {})) {
      if (isSibling(name)) continue;
      if (ranges.has(name) && ranges.get(name) !== range) {
        throw new Error(
          `${path} asks for ${name} ${range}, and another package for ${ranges.get(name)}. Use one range.`,
        );
      }
      ranges.set(name, range);
    }
  }
  return ranges;
}

/** Keeps the order of the references that a tsconfig.json has, since it means nothing. */
function withReferences(current, paths) {
  const present = (current.references ?? []).map(({ path }) => path);
  if (isDeepStrictEqual(present.toSorted(), paths.toSorted())) return current;
  return { ...current, references: paths.map((path) => ({ path })) };
}

function pathsToSiblings({ path, manifest }) {
  return siblingsOf(manifest).map((name) => {
    const sibling = all.find((other) => other.manifest.name === name);
    if (!sibling) throw new Error(`${path} depends on ${name}, which is not in packages/ or apps/.`);
    return posix.relative(path, sibling.path);
  });
}

/** Lets a package import only the siblings that its manifest names, and only through their entry points. */
function importRule({ name, path, manifest }) {
  const siblings = siblingsOf(manifest);
  const allowed = siblings.flatMap((sibling) => [`!${sibling}`, `!${sibling}/internal`]);
  const names = siblings.map((sibling) => sibling.slice(SCOPE.length)).join(', ');
  const pattern = {
    group: [`${SCOPE}**`, ...allowed, '../**/src/**', '../**/dist/**'],
    message: names ? `${name} may import only: ${names}.` : `${name} imports no sibling.`,
  };
  return { files: [`${path}/src/**`], rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] } };
}

function withOverrides(yaml) {
  const lines = all.filter(isLibrary).map(({ manifest }) => `  '${manifest.name}': workspace:*\n`);
  const others = yaml.replaceAll(/^ {2}'@tailrace\/.*\n/gm, '');
  return others.replace(/^overrides:\n/m, (heading) => heading + lines.join(''));
}

/** Compares values and not text, so that the layout is left to the formatter. */
const inJson = (update) => (text) => {
  const current = JSON.parse(text || '{}');
  const wanted = update(current);
  return isDeepStrictEqual(current, wanted) ? text : `${JSON.stringify(wanted, null, 2)}\n`;
};

const updates = new Map([
  ['package.json', inJson(rootManifest)],
  ['pnpm-workspace.yaml', withOverrides],
  ['.oxlintrc.imports.json', inJson(() => ({ overrides: published.map(importRule) }))],
  [
    'tsconfig.json',
    inJson((current) =>
      withReferences(
        current,
        published.map(({ path }) => path),
      ),
    ),
  ],
  ...libraries.map(({ path }) => [`${path}/package.json`, inJson(withEntryPoints)]),
  ...all.map((each) => [
    `${each.path}/tsconfig.json`,
    inJson((current) => withReferences({ extends: '../../tsconfig.base.json', ...current }, pathsToSiblings(each))),
  ]),
]);

for (const [path, update] of updates) {
  const file = join(root, path);
  const current = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const wanted = update(current);
  if (wanted === current) continue;
  if (process.argv.includes('--check')) {
    console.error(`${path} does not match the packages' manifests. Run "npm run sync".`);
    process.exitCode = 1;
  } else writeFileSync(file, wanted);
}
