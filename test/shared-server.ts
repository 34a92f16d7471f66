import { startReplicaSet } from '@tailrace/test-rig';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    /** Names no database. Test files run side by side, so each takes one of its own from `uniqueName`. */
    mongoUrl: string;
  }
}

export default async function startSharedServer(project: TestProject): Promise<() => Promise<void>> {
  // The tests make and drop thousands of collections, which the server would otherwise keep open for five minutes.
  const server = await startReplicaSet({ args: ['--setParameter', 'minSnapshotHistoryWindowInSeconds=10'] });
  project.provide('mongoUrl', server.url());
  return () => server.stop();
}
