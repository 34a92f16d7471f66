// Makes each library's CommonJS build, file for file, for loaders that cannot require an ES module. The ES build must be
// current: it has checked the types, and its declarations serve both builds.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { COMMONJS_FOLDER, ES_FOLDER } from './entry-points.js';
import { publishedLibraries, root, TSC } from './workspace.js';

/**
 * The sandbox of Jest 29 lacks these symbols, which `using` needs. Each file that names them first gives them the values
 * that they have in Node 20, so the order in which files are loaded does not matter.
 */
const DISPOSAL = `Symbol.dispose ??= Symbol.for('nodejs.dispose');
Symbol.asyncDispose ??= Symbol.for('nodejs.asyncDispose');
`;

const withDisposal = (code) =>
  /Symbol\.(asyncD|d)ispose/.test(code) ? code.replace('"use strict";\n', (directive) => directive + DISPOSAL) : code;

export function buildCommonJs() {
  const libraries = publishedLibraries();
  const scratch = mkdtempSync(join(tmpdir(), 'tailrace-commonjs-'));
  try {
    compile(libraries, scratch);
    for (const { path, folder } of libraries) {
      const files = new Map([['package.json', '{ "type": "commonjs" }\n']]);
      const compiled = join(scratch, path, 'src');
      for (const file of filesIn(compiled)) {
        const declarations = file.replace(/\.(c?)js$/, '.d.$1ts');
        files.set(file, withDisposal(readFileSync(join(compiled, file), 'utf8')));
        files.set(declarations, readFileSync(join(folder, ES_FOLDER, declarations), 'utf8'));
      }
      replaceContents(join(folder, COMMONJS_FOLDER), files);
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** No file's JavaScript depends on another file, so one pass serves all the packages. */
function compile(libraries, outDir) {
  const config = {
    extends: join(root, 'tsconfig.base.json'),
    compilerOptions: {
      module: 'commonjs',
      verbatimModuleSyntax: false,
      isolatedModules: true,
      experimentalDecorators: true,
      noCheck: true,
      newLine: 'lf',
      noResolve: true,
      types: [],
      composite: false,
      tsBuildInfoFile: null,
      rootDir: root,
      outDir,
    },
    include: libraries.map(({ folder }) => join(folder, 'src')),
  };
  writeFileSync(join(outDir, 'tsconfig.json'), JSON.stringify(config));
  execFileSync(process.execPath, [TSC, '--project', outDir], { stdio: 'inherit' });
}

function filesIn(folder) {
  return existsSync(folder) ? readdirSync(folder, { recursive: true }).filter((file) => /\.c?[jt]s$/.test(file)) : [];
}

/** Leaves a file that is current untouched, because another test may be reading it. */
function replaceContents(folder, files) {
  for (const file of filesIn(folder)) if (!files.has(file)) rmSync(join(folder, file));
  for (const [name, text] of files) {
    const file = join(folder, name);
    if (existsSync(file) && readFileSync(file, 'utf8') === text) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
