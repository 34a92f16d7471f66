import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// On a one-member replica set, each linearizable read waits for the journal's next flush, which is due every 100 ms by
// default. This is set for the whole process so that the shared server, which starts before any worker, gets it too.
process.env.TAILRACE_TEST_JOURNAL_MS ??= '10';
// With the smallest cache, a busy server can reject the replacement of a 9 MB document as `TemporarilyUnavailable`.
process.env.TAILRACE_TEST_CACHE_GB ??= '0.5';

const filesEndingIn = (suffix) => [`{packages,apps}/*/test/**/*${suffix}`, `test/**/*${suffix}`];
const UNIT = filesEndingIn('.unit.test.ts');
const SERVICES = filesEndingIn('.services.test.ts');
const INSTALLS = ['test/install*.services.test.ts', 'apps/*/test/install*.services.test.ts'];
const SOAK = filesEndingIn('.soak.test.ts');
const SHARED_SERVER = 'test/shared-server.ts';

/** The test rig reads the variable, and refuses to start a server that a file of this project may not use. */
const project = (name, options) => ({
  extends: true,
  test: { name, env: { TAILRACE_TEST_PROJECT: name }, ...options },
});

export default defineConfig({
  // No published package depends on the rig, so tests reach it through this alias.
  resolve: {
    alias: { '@tailrace/test-rig': fileURLToPath(new URL('packages/test-rig/dist/index.js', import.meta.url)) },
  },
  // Nest needs legacy decorators, and injects by the parameter types that this metadata records.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    projects: [
      project('unit', { include: UNIT }),
      project('mongodb', {
        include: filesEndingIn('.test.ts'),
        exclude: [...UNIT, ...SERVICES, ...SOAK],
        globalSetup: SHARED_SERVER,
      }),
      project('services', { include: SERVICES, exclude: INSTALLS, globalSetup: SHARED_SERVER }),
      // Installing and compiling keep every core busy, so these run after the tests that depend on timing.
      project('services', {
        name: 'installs',
        include: INSTALLS,
        globalSetup: SHARED_SERVER,
        sequence: { groupOrder: 2 },
      }),
      // Each soak keeps a core busy. Vitest wants a project with another number of workers in a group of its own.
      project('soak', { include: SOAK, globalSetup: SHARED_SERVER, maxWorkers: 2, sequence: { groupOrder: 1 } }),
    ],
    server: { deps: { external: [/\/(packages|apps)\/[^/]+\/dist\//] } },
    // Starting a worker and loading the packages takes a second, so the files share workers.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Tests mostly wait for servers, so two cores carry five.
    maxWorkers: 5,
  },
});
