// Versions every package from the changesets, commits, publishes and tags: --registry URL [--provenance]
//
// It pushes nothing. With no changeset left it publishes only what the registry lacks, so it can finish a release that was
// cut short.

import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ES_FOLDER } from './entry-points.js';
import { withTarballs } from './pack.js';
import { repositoryUrlOf } from './repository-url.js';
import { problemsIn } from './tarball-problems.js';
import { manifestIn, publishedPackages, root, TSC } from './workspace.js';

const { registry, provenance } = parseArgs({
  options: { registry: { type: 'string' }, provenance: { type: 'boolean' } },
}).values;
/** A setting for the scope would win over `--registry` alone. */
const TO_REGISTRY = [`--registry=${registry}`, `--@tailrace:registry=${registry}`];

const run = (command, ...args) => execFileSync(command, args, { cwd: root, stdio: 'inherit' });
const ask = (command, ...args) => spawnSync(command, args, { cwd: root, encoding: 'utf8' }).stdout.trim();
const changeset = (command) => run(process.execPath, 'node_modules/@changesets/cli/bin.js', command);
const currentVersion = () => publishedPackages()[0].manifest.version;

function refuse(message) {
  console.error(message);
  process.exit(1);
}

/** The registry resolves a README's relative links against `repository`, and provenance needs it too. */
function nameRepository(url) {
  for (const { path, folder, manifest } of publishedPackages()) {
    const repository = { type: 'git', url, directory: path };
    writeFileSync(join(folder, 'package.json'), `${JSON.stringify({ ...manifest, repository }, null, 2)}\n`);
  }
}

function version(url) {
  changeset('version');
  nameRepository(url);
  writeFileSync(
    join(root, 'package.json'),
    JSON.stringify({ ...manifestIn(root), version: currentVersion() }, null, 2),
  );
  run('npm', 'run', '--silent', 'sync');
}

/** tsc leaves the output of a source file that has been deleted. */
function buildFromNothing() {
  for (const { folder } of publishedPackages()) rmSync(join(folder, ES_FOLDER), { recursive: true, force: true });
  run(process.execPath, TSC, '--build');
}

/** Puts a package after those that it needs, so that each one can be installed as soon as it is published. */
function inOrderOfNeed(packages) {
  const ordered = new Set();
  function visit(each) {
    const needed = { ...each.manifest.dependencies, ...each.manifest.peerDependencies };
    packages.filter(({ manifest }) => manifest.name in needed).forEach(visit);
    ordered.add(each);
  }
  packages.forEach(visit);
  return [...ordered];
}

function isPublished({ manifest: { name, version } }) {
  return ask('npm', 'view', `${name}@${version}`, 'version', '--prefer-online', ...TO_REGISTRY) === version;
}

function publish({ tarball }) {
  run('npm', 'publish', tarball, '--loglevel=warn', ...TO_REGISTRY, ...(provenance ? ['--provenance'] : []));
}

if (!/^https?:\/\//.test(registry ?? '')) refuse('Name the registry: npm run release -- --registry URL');
if (ask('git', 'status', '--porcelain')) refuse('The release commits every change. Commit or stash yours first.');
const url = repositoryUrlOf(ask('git', 'remote', 'get-url', 'origin'), process.env);
if (!url) refuse('The packages must name their repository. Give the git remote "origin" its public address.');

const hasChangesets = readdirSync(join(root, '.changeset')).some((name) => /(?<!^README)\.md$/.test(name));
if (hasChangesets) version(url);
else if (ask('git', 'log', '-1', '--format=%s') !== `Release ${currentVersion()}`) {
  refuse(`There is no changeset. To finish a release, check out its commit, "Release ${currentVersion()}".`);
}
buildFromNothing();
const problems = await withTarballs(async (packages) => {
  const found = await problemsIn(packages);
  if (found.length > 0) return found;
  if (hasChangesets) {
    run('git', 'add', '--all');
    run('git', 'commit', '--quiet', '--message', `Release ${currentVersion()}`);
  }
  for (const each of inOrderOfNeed(packages)) if (hasChangesets || !isPublished(each)) publish(each);
  return [];
});
if (problems.length > 0) {
  refuse(
    [...problems, 'Nothing was committed or published. `git stash --include-untracked` undoes the versioning.'].join(
      '\n',
    ),
  );
}
changeset('tag');
console.log(`${currentVersion()} is published. Now run: git push --atomic --follow-tags`);
