import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startProgram } from '@tailrace/test-rig';
import { expect, onTestFinished, test } from 'vitest';
import { scene } from './support/scene.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const inFolder = (folder, file = '') => readdirSync(join(root, folder)).map((name) => join(folder, name, file));
const pages = ['README.md', ...inFolder('docs'), ...inFolder('adr'), ...inFolder('packages', 'README.md')]
  .concat(inFolder('apps', 'README.md'))
  .filter((page) => page.endsWith('.md') && existsSync(join(root, page)));
const textOf = (page) => readFileSync(join(root, page), 'utf8');
const examplesOf = (page) => Array.from(textOf(page).matchAll(/^```ts\n(.*?)^```/gms), ([, code]) => code);

/** Inside the repository, so that the packages resolve. */
function scratchFolder() {
  mkdirSync(join(root, '.scratch'), { recursive: true });
  const folder = mkdtempSync(join(root, '.scratch', 'docs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function compile(folder) {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', lib: ['esnext'], types: ['node'] };
  const settings = { ...compilerOptions, moduleDetection: 'force', skipLibCheck: true, experimentalDecorators: true };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions: settings }));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, '-p', folder], { encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test('every example in the docs compiles, and so do the claims about types', () => {
  const folder = scratchFolder();
  // Nest and Mongoose are no dependencies of the root.
  symlinkSync(join(root, 'packages/nestjs/node_modules'), join(folder, 'node_modules'), 'junction');
  copyFileSync(join(root, 'test/support/example-context.d.ts'), join(folder, 'context.d.ts'));
  copyFileSync(join(root, 'test/support/type-claims.ts'), join(folder, 'type-claims.ts'));
  for (const page of pages) {
    for (const [index, code] of examplesOf(page).entries()) {
      writeFileSync(join(folder, `${page.replaceAll(/\W/g, '-')}-${index}.ts`), code);
    }
  }
  expect(readdirSync(folder).length).toBeGreaterThan(15);
  expect(compile(folder)).toEqual({ status: 0, output: '' });
});

test("the README's program runs", async () => {
  const { url, orders } = await scene();
  const folder = scratchFolder();
  writeFileSync(join(folder, 'main.ts'), examplesOf('README.md')[0].replace('mongodb://localhost/shop', url));
  expect(compile(folder).output).toBe('');
  await using program = startProgram(join(folder, 'main.js'));
  await program.waitForLine((line) => line.includes('is subscribed'));
  await program.waitForLine((line) => line.includes('has handled its snapshot'));
  await orders.insertOne({ _id: 7, total: 12 });
  expect(await program.waitForLine((line) => line.startsWith('insert'))).toMatch(/7.*12/);
});

test("the messaging guide's programs run", async () => {
  const { url, orders } = await scene();
  const folder = scratchFolder();
  const names = ['checkout', 'mailer', 'prices', 'shop'];
  for (const [index, name] of names.entries()) {
    const code = examplesOf('docs/messaging.md')[index];
    writeFileSync(join(folder, `${name}.ts`), code.replace('mongodb://localhost/shop', url));
  }
  expect(compile(folder).output).toBe('');
  const start = (name) => startProgram(join(folder, `${name}.js`));

  await using checkout = start('checkout');
  expect(await checkout.exited).toEqual({ code: 0, signal: null });
  expect(await orders.findOne()).toEqual({ _id: 'A-17', status: 'paid' });
  await using mailer = start('mailer');
  await mailer.waitForLine('Sending the receipt for A-17');

  await using prices = start('prices');
  await using shop = start('shop');
  expect(await shop.exited).toEqual({ code: 0, signal: null });
  expect(shop.lines.filter((line) => !line.startsWith('{'))).toEqual([
    'saw costs 12',
    'axe has no price. NO_SKU: No product has the SKU axe',
  ]);
  for (const service of [mailer, prices]) service.kill('SIGTERM');
  expect(await Promise.all([mailer.exited, prices.exited])).toMatchObject([{ code: 0 }, { code: 0 }]);
});

test.for(pages)('the links in %s lead somewhere', (page) => {
  const targets = Array.from(textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
});
