import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { manifestIn, root } from '../../scripts/workspace.js';

/** Without what the test runner has added, through which a program could find the checkout's modules and tools. */
export const OUTSIDE = {
  NODE_PATH: undefined,
  PATH: (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};

const NOT_SOURCE = new Set(['.git', '.scratch', '.turbo', 'dist', 'node_modules']);

/** Gives the standard output. A failure shows all that was printed. */
export function run(cwd, command, ...args) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  // By the environment, so that the npm which prepares a git dependency has them too.
  const npm = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
  const env = { ...Object.fromEntries(inherited), ...npm, ...OUTSIDE };
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
  });
}

/** A new project with these packages, and Node's types. */
export async function install(folder, packages) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  await run(folder, 'npm', 'install', `@types/node@${manifestIn(root).devDependencies['@types/node']}`, ...packages);
  return folder;
}

/** The URL of a new repository with the checkout's files as they are, committed or not. */
export async function publishToGit(folder) {
  cpSync(root, folder, { recursive: true, filter: (path) => path === root || !NOT_SOURCE.has(basename(path)) });
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((s) => ['-c', s]);
  await run(folder, 'git', 'init', '--quiet');
  await run(folder, 'git', 'add', '.');
  await run(folder, 'git', ...settings, 'commit', '--quiet', '--message', 'The checkout');
  return `git+${pathToFileURL(folder).href}`;
}

/** Checks the types, those of the installed declarations too, and writes JavaScript beside each file. */
export async function compile(folder, files) {
  for (const [name, code] of Object.entries(files)) writeFileSync(join(folder, name), String(code));
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', lib: ['esnext'], types: ['node'] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: Object.keys(files) }));
  await run(folder, process.execPath, join(root, 'node_modules/typescript/bin/tsc'));
}

/** The names of all that npm has installed, at any depth. */
export function installedIn(folder) {
  const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
  return Object.keys(packages).map((path) => path.replace(/^.*node_modules\//, ''));
}
