// npm runs this after `tsc -b` when it installs from a git URL. It copies each library to where the root manifest links it.
//
// npm takes a linked folder for a project, and the user's next install would add all that its manifest names, even the
// development dependencies. Tailrace would then load another Nest than the application does. So the copies' manifests
// name nothing, and the root manifest alone says what is needed.

import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildCommonJs } from './commonjs.js';
import { ES_FOLDER } from './entry-points.js';
import { LINKED_FOLDER, publishedLibraries, root } from './workspace.js';

const INSTALLS_OR_RUNS = /^scripts$|dependencies/i;

buildCommonJs();
rmSync(join(root, LINKED_FOLDER), { recursive: true, force: true });
for (const { name, folder, manifest } of publishedLibraries()) {
  const copy = join(root, LINKED_FOLDER, name);
  cpSync(join(folder, ES_FOLDER), join(copy, ES_FOLDER), { recursive: true });
  const fields = Object.entries(manifest).filter(([field]) => !INSTALLS_OR_RUNS.test(field));
  writeFileSync(join(copy, 'package.json'), `${JSON.stringify(Object.fromEntries(fields), null, 2)}\n`);
}
