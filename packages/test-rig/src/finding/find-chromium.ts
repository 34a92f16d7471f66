import { basename, dirname } from 'node:path';
import { requireProject } from '../test-project.js';
import { findExecutable, pathDirectories } from './executable.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MACOS = { name: 'Google Chrome', directory: '/Applications/Google Chrome.app/Contents/MacOS' };

/** The path of a browser for `playwright-core`. */
export function findChromium(): string {
  requireProject('services', 'a browser');
  const chosen = process.env.CHROMIUM;
  if (chosen) {
    const file = findExecutable(basename(chosen, '.exe'), [dirname(chosen)]);
    if (file) return file;
    throw new Error(`CHROMIUM is ${JSON.stringify(chosen)}, which is not the path of a program.`);
  }
  const onPath = NAMES.map((name) => findExecutable(name, pathDirectories())).find(Boolean);
  const file = onPath ?? findExecutable(MACOS.name, [MACOS.directory]);
  if (file) return file;
  throw new Error(
    `The example's page is tested in Chromium, and none of ${NAMES.join(', ')} is on the PATH. ` +
      'Install it (on Debian: apt-get install chromium), or set CHROMIUM to the path of a Chromium or Chrome.',
  );
}
