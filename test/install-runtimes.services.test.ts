import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres, uniqueName } from '@tailrace/test-rig';
import { Client } from 'pg';
import { afterAll, describe, expect, test } from 'vitest';
import { ENTRY_POINTS, freshProjects, importsOf, INSTALLING, JOB_OUTPUT, once } from './support/fresh-projects.ts';
import { compile, install, linesOf, pinned, programText, REQUIRE_BANNER, run, runTool } from './support/installing.ts';
import { NEST_11, SOLD, STRICTEST } from './support/nest-projects.ts';

const TOOLS = [pinned('esbuild', 'apps/example'), 'bun@1.5.0', 'deno@2.9.6'];
const SERVED = [
  'refused NO_SKU: No such product',
  'paid 2',
  'observed 12',
  'largest 12',
  'revenue 17, of which 12 from Ada',
];

const { home, tarballs, shop, runJob } = freshProjects();
const postgres = once(startPostgres);
afterAll(async () => (await postgres()).stop());

/** One project for all the tests, in which TypeScript 5 has compiled each program as an ES module and as CommonJS. */
const project = once(async () => {
  const own = [
    ...TOOLS,
    ...NEST_11.packages,
    pinned('mongodb'),
    pinned('@types/pg'),
    pinned('mongoose', 'packages/mongoose'),
  ];
  const folder = await install(join(home, 'project'), [...own, ...(await tarballs())]);
  const everything = importsOf(ENTRY_POINTS);
  const programs = {
    job: programText('job.ts'),
    service: programText('service.ts'),
    options: programText('options.ts'),
    everything,
  };
  const files = Object.entries(programs).flatMap(([name, text]) =>
    ['mts', 'cts'].map((end) => [`${name}.${end}`, text]),
  );
  files.push(['shop.cts', `${programText('nest-shop.ts')}\nvoid main(process.argv[2] ?? '');`]);
  const decorators = { experimentalDecorators: true, emitDecoratorMetadata: true };
  await compile(folder, Object.fromEntries(files), { ...STRICTEST, ...decorators });
  return folder;
});

async function runService(folder, ...command: [string, ...string[]]) {
  const url = new URL((await postgres()).url);
  const client = new Client(url.href);
  await client.connect();
  const database = uniqueName('service').toLowerCase();
  await client.query(`CREATE DATABASE "${database}"`).finally(() => client.end());
  url.pathname = database;
  return linesOf(await run(folder, ...command, (await shop()).url, url.href));
}

describe('a strict program without casts', INSTALLING, () => {
  test.for([
    ['as CommonJS', ['service.cjs']],
    ['on the CommonJS build', ['--no-experimental-require-module', 'service.cjs']],
  ] as const)('runs %s', async ([, args]) => {
    expect(await runService(await project(), process.execPath, ...args)).toEqual(SERVED);
  });
});

/** What Nest and Terminus load only if an application asks for it. */
const OPTIONAL_IN_NEST = [
  'class-validator',
  'class-transformer',
  '@nestjs/websockets',
  '@grpc/*',
  'kafkajs',
  'mqtt',
  'nats',
  'amqplib',
  'amqp-connection-manager',
  '@nestjs/typeorm',
  '@nestjs/sequelize',
  '@mikro-orm/core',
];

/** Every name that the banners in common use declare. */
const LONG_BANNER = `${REQUIRE_BANNER}
  import path, { dirname, join, resolve } from 'path'; import url, { fileURLToPath } from 'url'; import module from 'module';
  const __filename = fileURLToPath(import.meta.url); const __dirname = dirname(__filename);`;

/** Gives a folder that holds only the bundle, and from which no package can be found. */
async function bundle(name, format, inputs: string[], ...options: string[]) {
  const folder = await project();
  const entry = `${name}.entry.mjs`;
  writeFileSync(join(folder, entry), inputs.map((input) => `import './${input}';\n`).join(''));
  const file = join(home, name, format === 'esm' ? 'main.mjs' : 'main.cjs');
  const external = OPTIONAL_IN_NEST.map((each) => `--external:${each}`);
  const args = ['--bundle', '--platform=node', `--format=${format}`, `--outfile=${file}`, ...external, ...options];
  await runTool(folder, 'esbuild', entry, ...args);
  return { folder: join(home, name), file };
}

describe('an esbuild bundle', INSTALLING, () => {
  test.for([
    ['as CommonJS', 'cjs', []],
    ['as minified CommonJS', 'cjs', ['--minify']],
    ['as an ES module with the usual banner', 'esm', [`--banner:js=${REQUIRE_BANNER}`]],
    ['as a minified ES module', 'esm', ['--minify', `--banner:js=${REQUIRE_BANNER}`]],
  ] as const)('of every package runs the job %s', async ([name, format, options]) => {
    const { folder, file } = await bundle(name.replaceAll(' ', '-'), format, ['everything.mjs', 'job.mjs'], ...options);
    expect(await runJob(folder, process.execPath, file)).toEqual(JOB_OUTPUT);
  });

  test('of every package declares no name that a long banner has', async () => {
    const options = [`--banner:js=${LONG_BANNER}`];
    const { folder, file } = await bundle('long-banner', 'esm', ['everything.mjs'], ...options);
    await expect(run(folder, process.execPath, '--check', file)).resolves.toBe('');
  });

  test('has one build of a package that is both imported and required', async () => {
    const { file } = await bundle('both', 'cjs', ['job.mjs', 'job.cjs']);
    const files = readFileSync(file, 'utf8').match(/(?<=^\/\/ node_modules\/@tailrace\/).*/gm);
    expect(files).toContain('core/dist/errors/tailrace-error.js');
    expect(files!.filter((each) => each.includes('/cjs/'))).toEqual([]);
  });

  test('runs the service when it is minified', async () => {
    const { folder, file } = await bundle('service', 'cjs', ['service.mjs'], '--minify');
    expect(await runService(folder, process.execPath, file)).toEqual(SERVED);
  });

  test('runs a Nest application when it is minified', async () => {
    const { folder, file } = await bundle('shop', 'cjs', ['shop.cjs'], '--minify');
    expect(JSON.parse(await run(folder, process.execPath, file, (await shop()).url))).toEqual(SOLD);
  });
});

describe.for([
  ['Node', [process.execPath]],
  ['Bun', ['node_modules/.bin/bun']],
  ['Deno', ['node_modules/.bin/deno', 'run', '--allow-net', '--allow-env', '--allow-sys', '--allow-read']],
] as const)('%s', INSTALLING, ([name, command]) => {
  test('runs the job, resumes it, and exits', async () => {
    expect(await runJob(await project(), ...command, 'job.mjs')).toEqual(JOB_OUTPUT);
  });

  test('runs the service', async () => {
    expect(await runService(await project(), ...command, 'service.mjs')).toEqual(SERVED);
  });

  test('loads one build for import and for require', async () => {
    const folder = await project();
    const program = `import { createRequire } from 'node:module';
      import { TailraceError } from '@tailrace/core';
      console.log(createRequire(import.meta.url)('@tailrace/core').TailraceError === TailraceError);`;
    writeFileSync(join(folder, `${name}.mjs`), program);
    expect(await run(folder, ...command, `${name}.mjs`)).toBe('true\n');
  });
});
