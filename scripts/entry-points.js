// The fields of a manifest through which each loader finds its build of an entry point.

export const ES_FOLDER = 'dist';
export const COMMONJS_FOLDER = 'dist/cjs';

const declarationsOf = (file) => file.replace(/\.js$/, '.d.ts');
const commonJsOf = (file) => file.replace(`./${ES_FOLDER}/`, `./${COMMONJS_FOLDER}/`);
const fileOf = (target) => (typeof target === 'string' ? target : fileOf(target.default));

/** `subpath` is the key in `exports`. `file` and `types` are those of the ES build. */
export function entryPointsOf({ exports = {} }) {
  return Object.entries(exports)
    .map(([subpath, target]) => ({ subpath, file: fileOf(target) }))
    .filter(({ file }) => file.endsWith('.js'))
    .map((entry) => ({ ...entry, types: declarationsOf(entry.file) }));
}

/**
 * A loader that can require an ES module says so with one of these conditions, and gets the build that `import` gets, so
 * that a program has one copy of each class. The CommonJS build is for the rest, such as Jest.
 */
function conditionsOf({ file, types }) {
  return {
    require: { types: commonJsOf(types), 'module-sync': file, module: file, default: commonJsOf(file) },
    default: { types, default: file },
  };
}

/** Completes a manifest in which an entry point is only a path, such as `"./client": "./dist/client.js"`. */
export function withEntryPoints(manifest) {
  const { main: _main, types: _types, typesVersions: _typesVersions, ...rest } = manifest;
  const entries = entryPointsOf(manifest);
  const main = entries.find(({ subpath }) => subpath === '.');
  // TypeScript ignores `exports` under "moduleResolution": "node10", which "module": "commonjs" implies before version 6.
  const subpaths = entries
    .filter((entry) => entry !== main)
    .map(({ subpath, types }) => [subpath.slice('./'.length), [commonJsOf(types)]]);
  return {
    ...rest,
    ...(main && { main: commonJsOf(main.file), types: commonJsOf(main.types) }),
    ...(subpaths.length > 0 && { typesVersions: { '*': Object.fromEntries(subpaths) } }),
    exports: { ...manifest.exports, ...Object.fromEntries(entries.map((each) => [each.subpath, conditionsOf(each)])) },
  };
}
