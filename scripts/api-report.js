// Writes api/NAME.txt for each package from its built declarations. With --check it fails if they would change.
// An `internal` entry point makes no promise, so it is left out.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportsOf, mentionedBy, signatureOf } from './declarations.js';
import { entryPointsOf } from './entry-points.js';
import { publishedPackages, root } from './workspace.js';

const byName = (a, b) => (a.name < b.name ? -1 : Number(a.name > b.name));

function reportOf(entryPoint) {
  const exported = Array.from(exportsOf(entryPoint), ([name, found]) => ({ name, found })).sort(byName);
  const deprecatedFile = join(entryPoint, '../deprecated.d.ts');
  const deprecated = existsSync(deprecatedFile) ? exportsOf(deprecatedFile) : new Map();
  const current = exported.filter(({ name }) => !deprecated.has(name)).map(textOf);
  const old = exported.filter(({ name }) => deprecated.has(name)).map(textOf);

  // A type that is not exported can break its users all the same.
  const reached = new Map(exported.map(({ found }) => [found.texts, found]));
  const exportedCount = reached.size;
  for (const found of reached.values()) for (const next of mentionedBy(found)) reached.set(next.texts, next);
  const hidden = [...reached.values()].slice(exportedCount).sort(byName).map(signatureOf);
  return [...current, ...section('Deprecated', old), ...section('Mentioned above, and not exported', hidden)].join(
    '\n',
  );
}

const section = (title, lines) => (lines.length > 0 ? [`\n${title}:\n`, ...lines] : []);

function textOf({ name, found }) {
  const binding = name === found.name ? name : `${found.name} as ${name}`;
  if (found.from) return `export { ${binding} } from '${found.from}';`;
  return name === found.name ? signatureOf(found) : `${signatureOf(found)}\nexport { ${binding} };`;
}

const reports = new Map();
for (const { name, folder, manifest } of publishedPackages()) {
  const sections = entryPointsOf(manifest)
    .filter(({ subpath }) => subpath !== './internal')
    .map(({ subpath, types }) => `${manifest.name}${subpath.slice(1)}\n\n${reportOf(join(folder, types))}\n`);
  if (sections.length > 0) reports.set(`${name}.txt`, sections.join('\n'));
}

const folder = join(root, 'api');
mkdirSync(folder, { recursive: true });
for (const name of new Set([...reports.keys(), ...readdirSync(folder)])) {
  const file = join(folder, name);
  if (existsSync(file) && readFileSync(file, 'utf8') === reports.get(name)) continue;
  if (process.argv.includes('--check')) {
    console.error(`api/${name} is stale. Run "npm run api", and read the diff for what would break a user.`);
    process.exitCode = 1;
  } else if (reports.has(name)) writeFileSync(file, reports.get(name));
  else rmSync(file);
}
