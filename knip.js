import { workspacePackages } from './scripts/workspace.js';

/** Files that are run as programs, or loaded by their path, so that knip finds no import of them. */
const ENTRIES = {
  'packages/test-rig': ['src/hosts/supervisor.ts!', 'src/finding/find-runtime.ts!'],
  'apps/bench': ['src/main.ts!', 'src/**/*-process.ts!'],
  'apps/example': ['src/main.ts!', 'src/consumer.ts!', 'src/joined-table/main.ts!'],
};

/**
 * knip reports two kinds of peer that are right here. A store takes its client by shape and never imports it, and its
 * peer range says which releases have that shape. Nest is imported although it is optional, so that an install from a
 * git URL does not bring it to those who do not use it.
 */
const thirdPartyPeersOf = ({ peerDependencies = {} }) =>
  Object.keys(peerDependencies).filter((name) => !name.startsWith('@tailrace/'));

const settingsOf = ({ path, manifest }) => ({
  project: 'src/**/*.{ts,cts}!',
  ignoreDependencies: thirdPartyPeersOf(manifest),
  ...(ENTRIES[path] && { entry: ENTRIES[path] }),
});

export default {
  ignoreExportsUsedInFile: { interface: true, type: true },
  workspaces: {
    // The root depends on all that the packages depend on, for an install from a git URL.
    '.': { entry: [], project: [], ignoreDependencies: ['.*'] },
    ...Object.fromEntries(workspacePackages().map((each) => [each.path, settingsOf(each)])),
  },
};
