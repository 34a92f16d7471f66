import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));

test('changes and contexts fit the types of a handler, and wrong ones do not compile', () => {
  const options = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --lib esnext --types node';
  const args = [
    pathOf('../../../node_modules/typescript/bin/tsc'),
    ...options.split(' '),
    pathOf('support/type-claims.ts'),
  ];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
