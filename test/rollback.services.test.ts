import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startProgram } from '@tailrace/test-rig';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { fill, rowIds, stopAtRow } from './support/backfills.js';
import { buildFirstRelease, hasFirstRelease } from './support/first-release.js';
import { collect, range, scene } from './support/scene.js';

describe.skipIf(!hasFirstRelease())('the first release', () => {
  let folder;
  let starter;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tailrace-release-'));
    starter = await buildFirstRelease(folder);
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  async function runReleased(url, options = {}) {
    const args = [JSON.stringify({ starter, url, ...options })];
    await using program = startProgram(new URL('support/first-release-job.js', import.meta.url), { args });
    expect([(await program.exited).code, program.stderr]).toEqual([0, '']);
    return JSON.parse(program.lines[0]);
  }

  /** Runs this release until it has handled the row 42. */
  async function stopInScan({ open }, options, begin = async () => {}) {
    const { handler, reached, release } = stopAtRow(42);
    const { subscription } = await collect(await open(), { ...options, handler });
    await begin(subscription);
    await reached;
    const stopping = subscription.stop();
    release();
    await stopping;
  }

  it('goes on with live changes in the middle of a backfill and a pause, and this release then finishes both', async () => {
    const at = await scene();
    await fill(at.orders, 100);
    expect(await runReleased(at.url)).toEqual([]);
    await stopInScan(at, { snapshot: { pageSize: 10 } }, (subscription) => subscription.backfill({ where: { n: 0 } }));
    const tailrace = await at.open();
    await tailrace.admin('job').pause();
    await at.insert('live');

    expect(await runReleased(at.url)).toEqual(['insert live']);

    const { subscription, ids } = await collect(tailrace);
    expect(subscription.status().state).toBe('paused');
    await tailrace.admin('job').resume();
    await subscription.caughtUp();
    expect(ids()).toEqual(range(57, 43));
  });

  it('finishes an interleaved snapshot as a plain one', async () => {
    const at = await scene();
    await fill(at.orders, 100);
    await stopInScan(at, { start: 'snapshot', snapshot: { mode: 'interleaved', pageSize: 10 } });
    await at.orders.deleteOne({ _id: 0 });

    expect(await runReleased(at.url)).toEqual([...range(57, 43).map((id) => `snapshot ${id}`), 'delete 0']);
  });

  it('stores what this release can redefine, and then refuses the old collections by name', async () => {
    const at = await scene();
    await fill(at.db.collection('users'), 2);
    await runReleased(at.url);
    const collection = ['orders', 'users'];

    const { subscription, changes } = await collect(await at.open(), { collection, onRedefine: 'backfill' });
    await subscription.drain();

    expect(rowIds(changes)).toEqual([0, 1]);
    expect([await runReleased(at.url), await runReleased(at.url, { collection })]).toEqual(['DEFINITION_MISMATCH', []]);
  });
});
