// Reads declaration files as tsc writes them: a statement starts in the first column, and a comment on a line of its own.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const COMMENT = /^ *(?:\/\*[^]*?\*\/|\/\/.*)\n/gm;
/** A comment that shares its line with code, as that of a deprecated name in a list of exports does. */
const INLINE_COMMENT = /^\/\*\*.*?\*\/ /gm;
const LIST = /^(import|export) (?:type )?\{([^}]*)\}(?: from ['"](.+)['"])?;$/;
const STAR = /^export (?:type )?\* from ['"](\..+)['"];$/;
const DECLARATION =
  /^(export )?(?:declare )?(?:abstract )?(?:class|const|enum|function|interface|let|namespace|type) ([\w$]+)/;
const INLINE_IMPORT = /import\("(\.[^"]+)"\)\.([\w$]+)/g;

const modules = new Map();
const locate = (file, specifier) => join(file, '..', specifier.replace(/\.js$/, '.d.ts'));

function moduleAt(file) {
  if (!modules.has(file)) modules.set(file, parse(file));
  return modules.get(file);
}

function parse(file) {
  const module = { texts: new Map(), imports: new Map(), exports: new Map() };
  const source = readFileSync(file, 'utf8').replaceAll(INLINE_COMMENT, ' ').replaceAll(COMMENT, '');
  for (const statement of source.trim().split(/\n(?=[a-z])/)) {
    let match;
    if ((match = LIST.exec(statement))) {
      const [, keyword, list, from] = match;
      for (const [, name, alias = name] of list.matchAll(/(?:type )?([\w$]+)(?: as ([\w$]+))?/g)) {
        module[`${keyword}s`].set(alias, { file, from, name });
      }
    } else if ((match = STAR.exec(statement))) {
      for (const [name, link] of moduleAt(locate(file, match[1])).exports) module.exports.set(name, link);
    } else if ((match = DECLARATION.exec(statement))) {
      const [, exported, name] = match;
      const text = statement
        .replace(/^(export )?(declare )?/, '')
        .replaceAll(/^ +(#private|private (?!constructor).*);\n/gm, '');
      module.texts.set(name, [...(module.texts.get(name) ?? []), text]);
      if (exported) module.exports.set(name, { file, name });
    } else if (!/^(import|declare) /.test(statement)) {
      throw new Error(`The API report cannot read this in ${file}: ${statement}`);
    }
  }
  return module;
}

/** Follows a name to its statements, or to the other package that it is `from`. `undefined` if it names neither. */
function follow({ file, from, name }) {
  if (from?.startsWith('.')) return follow(moduleAt(locate(file, from)).exports.get(name));
  if (from) return { from, name };
  const { texts, imports } = moduleAt(file);
  if (texts.has(name)) return { file, name, texts: texts.get(name) };
  return imports.has(name) ? follow(imports.get(name)) : undefined;
}

/** The names that an entry point exports, each with its declaration. */
export function exportsOf(file) {
  return new Map(Array.from(moduleAt(file).exports, ([name, link]) => [name, follow(link)]));
}

/** The declarations of the same package that this one mentions. */
export function mentionedBy({ file, texts = [] }) {
  const text = texts.join('\n');
  const inline = Array.from(text.matchAll(INLINE_IMPORT), ([, from, name]) => ({ file, from, name }));
  const names = text.replaceAll(/'[^']*'|"[^"]*"/g, '').match(/(?<![\w$.])[\w$]+(?![\w$]|\??[:(])/g) ?? [];
  return [...inline, ...names.map((name) => ({ file, name }))].map(follow).filter((found) => found?.texts);
}

/** A declaration's text without the paths of files, which are no part of the API. */
export const signatureOf = ({ texts }) => texts.join('\n').replaceAll(INLINE_IMPORT, '$2');
