import { until } from '@tailrace/test-rig';
import { expect, test } from 'vitest';
import { collect, EAGER, range, scene } from './support/scene.ts';

const handledBy = (program) => program.lines.filter((line) => /^\d+$/.test(line)).map(Number);

/** Runs a consumer until it has passed each of `stops`, and ends it by `signal`. Returns what each run handled. */
async function interrupted(signal) {
  const { spawn, insert } = await scene();
  const settings = { checkpoint: { every: 50 }, slowEvery: 5 };
  let program = spawn(settings);
  await program.waitForLine('ready');
  const writing = (async () => {
    for (const first of range(100)) await insert(...range(100, first * 100));
  })();
  const runs = [];
  for (const stop of [2000, 4500, 7000, 9999]) {
    await until(() => handledBy(program).at(-1) >= stop);
    program.kill(signal);
    const exit = await program.exited;
    runs.push({ ids: handledBy(program), exit });
    if (stop < 9999) program = spawn(settings);
  }
  await writing;
  return runs;
}

test('three kill -9s during 10,000 changes lose none, and each run goes on from a stored position', async () => {
  const runs = await interrupted('SIGKILL');
  expect([...new Set(runs.flatMap(({ ids }) => ids))]).toEqual(range(10_000));
  expect(runs[2].ids.at(-1)).toBeLessThan(9999);
  expect(runs[3].ids[0]).toBeGreaterThan(0);
  for (const { ids } of runs) expect(ids).toEqual(range(ids.length, ids[0]));
});

test('a clean stop repeats nothing, and the process ends by itself', async () => {
  const runs = await interrupted('SIGTERM');
  expect(runs.flatMap(({ ids }) => ids)).toEqual(range(10_000));
  expect(runs.map(({ exit }) => exit.code)).toEqual([0, 0, 0, 0]);
});

test('a write made right after subscribe resolves survives a kill -9 at once', async () => {
  const { spawn, insert, open } = await scene();
  const program = spawn({ hangOn: 1 });
  await program.waitForLine('ready');
  program.kill('SIGKILL');
  await Promise.all([insert(1), program.exited]);
  await insert('marker');
  expect(await (await collect(await open())).upTo('marker')).toEqual([1, 'marker']);
});

test('a quiet position does not pass a change that is still in its handler', async () => {
  const { spawn, insert, open, db, cursors, storedPosition } = await scene();
  const program = spawn({ hangOn: 2, ...EAGER });
  await program.waitForLine('ready');
  await insert(1, 2);
  await program.waitForLine('hanging');
  await until(storedPosition);
  await db.collection('other').insertMany([{}, {}]);
  await db.collection('other').insertOne({});
  const batchesSent = async () => (await cursors())[0]?.cursor.nBatchesReturned;
  const before = await until(batchesSent);
  await until(async () => (await batchesSent()) >= before + 3);
  program.kill('SIGKILL');
  await program.exited;

  await insert('marker');
  expect((await (await collect(await open())).upTo('marker')).slice(-2)).toEqual([2, 'marker']);
});
