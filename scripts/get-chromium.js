// Sees to a browser before the tests begin. Only root, as in a container, gets one installed: nobody is asked for a password.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findChromium } from '../packages/test-rig/dist/index.js';

try {
  findChromium();
} catch (error) {
  const mayInstall = !process.env.CHROMIUM && process.getuid?.() === 0 && existsSync('/etc/debian_version');
  if (mayInstall) install();
  else console.warn(`${error.message} Until then, the page's tests fail.`);
}

function install() {
  console.log("Installing Debian's chromium, for the tests of the example's page");
  const options = {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  };
  execFileSync('apt-get', ['update', '-qq'], options);
  execFileSync('apt-get', ['install', '-y', '-qq', '--no-install-recommends', 'chromium'], options);
}
