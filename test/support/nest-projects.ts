// Projects with the packages and the settings that `nest new` gives.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENTRY_POINTS } from './fresh-projects.ts';
import { pinned, programText, run, runTool, runWith, writeJson } from './installing.ts';

const DECORATORS = { experimentalDecorators: true, emitDecoratorMetadata: true };
const OUTPUT = { declaration: true, outDir: 'dist', skipLibCheck: true };
const NODENEXT = { module: 'nodenext', target: 'es2023', esModuleInterop: true, isolatedModules: true };

/** These go beyond what `nest new` asks for, and whatever compiles with them compiles without. */
export const STRICTEST = { strict: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true };

const ofNest = (versions) => Object.entries(versions).map(([name, version]) => `@nestjs/${name}@${String(version)}`);
const NEST_12_PARTS = ['common', 'core', 'microservices', 'platform-express', 'terminus', 'mongoose'];

export const NEST_11 = {
  name: 'Nest 11',
  manifest: {},
  compilerOptions: NODENEXT,
  packages: [
    ...ofNest({ common: '11.2.16', core: '11.2.16', microservices: '11.2.12', 'platform-express': '11.2.16' }),
    ...ofNest({ terminus: '11.1.1', mongoose: '11.0.4', testing: '11.2.16' }),
    'reflect-metadata@0.2.2',
    'rxjs@7.8.1',
    'typescript@5.9.3',
  ],
};

/** Its "module" implies the resolution `node10`, which ignores `exports`. */
export const OLDER_TEMPLATE = { ...NEST_11, compilerOptions: { module: 'commonjs', target: 'es2021' } };

export const NEST_12 = {
  name: 'Nest 12',
  manifest: { type: 'module' },
  compilerOptions: { ...NODENEXT, rootDir: 'src', types: ['node'] },
  packages: [
    ...NEST_12_PARTS.map((name) => pinned(`@nestjs/${name}`, 'packages/nestjs')),
    'reflect-metadata@0.2.2',
    'rxjs@7.8.2',
    'typescript@6.0.3',
  ],
};

export const JEST_29 = ['jest@29.7.0', 'ts-jest@29.4.16', '@types/jest@29.5.14'];
export const JEST_30 = ['jest@30.5.2', 'ts-jest@29.4.16', '@types/jest@30.0.0'];

export const SOLD = { invoice: '15 at attempt 1', ids: [1, 2], audited: 1, client: 'connected', ready: 200 };

/** Puts these files of `programs/` into `src/`, and compiles them with the project's own TypeScript. */
export async function buildNest(folder, { compilerOptions }, programs: string[]) {
  mkdirSync(join(folder, 'src'), { recursive: true });
  for (const name of programs) writeFileSync(join(folder, 'src', name.replace('.jest.', '.spec.')), programText(name));
  const settings = { ...DECORATORS, ...OUTPUT, ...STRICTEST, ...compilerOptions };
  writeJson(folder, 'tsconfig.json', { compilerOptions: settings, include: ['src'] });
  await runTool(folder, 'tsc');
}

/** Calls `main` of a compiled program, and gives the JSON that it has printed by the time that it exits. */
export async function runNest(folder, program, url) {
  const start = `import('./dist/${program}.js').then(({ main }) => main(process.argv[1]))`;
  return JSON.parse(await run(folder, process.execPath, '--eval', start, url));
}

/** Compiles and runs the Jest tests in `programs/`, and one that loads every entry point. Gives the passed tests' number. */
export async function runJest(folder, template, url): Promise<number> {
  await buildNest(folder, template, ['nest-shop.ts', 'nest-mongoose.ts', 'nest.jest.ts', 'handlers.jest.ts']);
  const loads = `test.each(${JSON.stringify(ENTRY_POINTS)})('%s loads', (name) => {
    expect(require(name)).toHaveProperty('__esModule', true);
  });`;
  writeFileSync(join(folder, 'src/loads.spec.ts'), loads);
  const config = { rootDir: 'src', testRegex: String.raw`\.spec\.ts$`, transform: { '^.+\\.(t|j)s$': 'ts-jest' } };
  writeJson(folder, 'jest.config.json', config);
  // In one process, a timer or a socket that is left open keeps Jest from exiting.
  const args = ['--runInBand', '--json', '--cacheDirectory', join(folder, '.cache')];
  const report = await runWith({ SHOP_URL: url }, folder, join(folder, 'node_modules/.bin/jest'), ...args);
  return JSON.parse(report.trim().split('\n').at(-1)!).numPassedTests;
}
