// Builds every package and app through turbo, and then the libraries' CommonJS builds.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildCommonJs } from './commonjs.js';
import { root } from './workspace.js';

const turbo = [join(root, 'node_modules/turbo/bin/turbo'), 'run', 'build', '--output-logs=errors-only'];
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1', TURBO_TELEMETRY_MESSAGE_DISABLED: '1' };
const { status } = spawnSync(process.execPath, [...turbo, ...process.argv.slice(2)], {
  cwd: root,
  env,
  stdio: 'inherit',
});
if (status === 0) buildCommonJs();
else process.exitCode = status ?? 1;
