import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The rig is no dependency of a published package, so tests reach it by this name.
  resolve: {
    alias: { '@tailrace/test-rig': fileURLToPath(new URL('packages/test-rig/dist/index.js', import.meta.url)) },
  },
  // Nest's decorators, and the types by which it injects.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    include: ['{packages,apps}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    globalSetup: 'test/shared-server.ts',
    server: { deps: { external: [/\/(packages|apps)\/[^/]+\/dist\//] } },
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Tests mostly wait for servers, so two cores carry three.
    maxWorkers: 3,
  },
});
