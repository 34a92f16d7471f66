import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { startProgram } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { compile, root, scratchFolder } from './support/compiling.ts';
import { scene } from './support/scene.ts';

const SHOP = 'packages/mongoose/test/programs/shop.ts';
const NEST = 'packages/nestjs/test/programs/mongoose-app.ts';
const CLAIMS = 'packages/mongoose/test/programs/type-claims.ts';

/** Compiles the file in a project whose `mongoose` is this release, and gives the path of the result. */
function build(file, release) {
  const folder = scratchFolder();
  const modules = join(folder, 'node_modules');
  if (release) {
    mkdirSync(modules);
    symlinkSync(join(root, 'packages/mongoose/node_modules', release), join(modules, 'mongoose'), 'junction');
  } else {
    symlinkSync(join(root, 'packages/nestjs/node_modules'), modules, 'junction');
  }
  copyFileSync(join(root, file), join(folder, basename(file)));
  expect(compile(folder)).toEqual({ status: 0, output: '' });
  return join(folder, basename(file).replace(/ts$/, 'js'));
}

async function outputOf(file) {
  await using program = startProgram(file, { args: [(await scene()).url] });
  const { code } = await program.exited;
  expect({ code, stderr: program.stderr }).toEqual({ code: 0, stderr: '' });
  return program.lines;
}

test.for(['mongoose', 'mongoose-8', 'mongoose-oldest'])('the types follow from a model of %s', (release) => {
  expect(build(CLAIMS, release)).toMatch(/type-claims.js$/);
});

test.for(['mongoose', 'mongoose-8'])('the strict program compiles and runs with %s', async (release) => {
  expect(await outputOf(build(SHOP, release))).toEqual([
    'dispatched a rush order that is due in 2031',
    'handled insert of saw and axe for 42',
    'Ann is first of 1 with 42, and hides her hash',
  ]);
});

test('the strict Nest application compiles and runs', async () => {
  expect(await outputOf(build(NEST))).toEqual([
    'handled insert of 42 for 65a000000000000000000001',
    'the order is confirmed',
  ]);
});

test.for([SHOP, NEST])('%s has no cast and no any', (file) => {
  const code = readFileSync(join(root, file), 'utf8').replaceAll(/^\s*\/\/(?! @ts-).*$/gm, '');
  expect(code.match(/\b(as|any)\b|@ts-|[\w)\]]![^:=]/g)).toBeNull();
});
