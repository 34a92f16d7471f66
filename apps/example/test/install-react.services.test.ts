import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { startProgram } from '@tailrace/test-rig';
import { Decimal128 } from 'mongodb';
import { expect, test } from 'vitest';
import { freshProjects, INSTALLING } from '../../../test/support/fresh-projects.ts';
import { install, OUTSIDE, pinned, runTool } from '../../../test/support/installing.ts';
import { launchBrowser } from './support/browser.ts';
import { inExample } from './support/react-program.ts';

const { home, tarballs, emptyDatabase } = freshProjects();

test("the React guide's program compiles in a fresh project, and shows a new order", INSTALLING, async () => {
  const ofPage = ['react', 'react-dom', '@types/react', '@types/react-dom', 'esbuild'];
  const own = [...ofPage.map((name) => pinned(name, 'apps/example')), pinned('mongodb'), 'typescript@5.9.3'];
  const folder = await install(join(home, 'react'), [...own, ...(await tarballs())], { type: 'module' });
  cpSync(inExample('react'), folder, { recursive: true });
  await runTool(folder, 'tsc');
  await runTool(folder, 'esbuild', 'main.tsx', '--bundle', '--format=esm', '--jsx=automatic', '--outdir=dist');
  await runTool(folder, 'esbuild', 'server.ts', '--outdir=dist');

  const { orders, url } = emptyDatabase();
  await using server = startProgram(join(folder, 'dist/server.js'), {
    env: { ...OUTSIDE, MONGODB_URI: url, PORT: '0' },
  });
  const [, port] = /"port":(\d+)/.exec(await server.waitForLine('Listening at'));
  await using browser = await launchBrowser();
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}`);
  await page.getByRole('heading', { name: '0 orders' }).waitFor();
  await orders.insertOne({ customer: 'Ada', price: Decimal128.fromString('9.90'), placedAt: new Date() });
  await page.getByRole('heading', { name: '1 orders' }).waitFor();
  expect(await page.getByRole('listitem').textContent()).toMatch(/^Ada paid 9.90 on /);
});
