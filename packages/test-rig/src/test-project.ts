/** Each vitest project may use all that the one before it may. */
const PROJECTS = ['unit', 'mongodb', 'services', 'soak'];

const SUFFIXES = { mongodb: '.test.ts', services: '.services.test.ts' };

/**
 * Throws if the running test file belongs to a vitest project that may not use `program`. Without this, a misnamed file
 * would pass wherever the program happens to be installed. Outside the tests there is no project, and all is allowed.
 */
export function requireProject(needed: keyof typeof SUFFIXES, program: string): void {
  const running = process.env.TAILRACE_TEST_PROJECT;
  if (!running || PROJECTS.indexOf(running) >= PROJECTS.indexOf(needed)) return;
  throw new Error(
    `A test of the project "${running}" may not use ${program}. Move it to a file that is named NAME${SUFFIXES[needed]}.`,
  );
}
