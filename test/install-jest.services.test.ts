// install.services.test.ts runs the same Jest tests in today's template with Jest 29, installed from a git URL.

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ENTRY_POINTS, freshProjects, INSTALLING } from './support/fresh-projects.ts';
import { install, pinned } from './support/installing.ts';
import { JEST_29, JEST_30, NEST_11, OLDER_TEMPLATE, runJest } from './support/nest-projects.ts';

const { home, tarballs, shop } = freshProjects();

describe('handlers, Nest 11 and every entry point', INSTALLING, () => {
  // Mongoose's driver is of the other major in both.
  test.for([
    ['Jest 29 and "module": "commonjs"', OLDER_TEMPLATE, JEST_29, 'mongodb', 'mongoose-8'],
    ['Jest 30 and "module": "nodenext"', NEST_11, JEST_30, 'mongodb-oldest', 'mongoose'],
  ] as const)('work with %s', async ([, template, jest, driver, mongoose]) => {
    const own = [...template.packages, ...jest, pinned(driver), pinned(mongoose, 'packages/mongoose')];
    const folder = await install(join(home, driver), [...own, ...(await tarballs())]);
    expect(await runJest(folder, template, (await shop()).url)).toBeGreaterThan(ENTRY_POINTS.length);
  });
});
