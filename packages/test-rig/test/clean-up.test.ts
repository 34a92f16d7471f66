import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startProgram, startReplicaSet, until } from '@tailrace/test-rig';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { findRuntime } from '../dist/finding/find-runtime.js';
import { deploy } from '../dist/servers/deployment.js';
import { startNode } from '../dist/servers/node.js';

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

// A container's processes and files cannot be seen from here.
describe.runIf((await findRuntime()) !== 'docker')('local servers', () => {
  let scratch;

  beforeEach(() => {
    scratch = mkdtempSync(join(tmpdir(), 'tailrace-clean-up-'));
    vi.stubEnv('TMPDIR', scratch);
  });

  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(scratch, { recursive: true, force: true });
  });

  test('end, and their data goes, after kill -9 of their parent', async () => {
    await using owner = startProgram(new URL('fixtures/server-owner.js', import.meta.url));
    const pid = Number((await owner.waitForLine('pid ')).slice('pid '.length));
    expect(isAlive(pid)).toBe(true);
    expect(readdirSync(scratch)).toHaveLength(1);

    owner.kill('SIGKILL');

    await until(() => !isAlive(pid) && readdirSync(scratch).length === 0);
  });

  test('are gone when stop resolves, even a frozen one, and stop may be repeated', async () => {
    await using server = await startReplicaSet();
    await server.nodes[0].kill('SIGSTOP');

    await server.stop();

    expect(isAlive(server.nodes[0].pid)).toBe(false);
    expect(readdirSync(scratch)).toEqual([]);
  });

  test('leave nothing behind when they cannot start', async () => {
    await expect(startReplicaSet({ args: ['--no-such-option'] })).rejects.toThrow('while starting');
    expect(readdirSync(scratch)).toEqual([]);
  });

  test('move to another port when theirs is taken at the last moment', async () => {
    const squatter = createServer().unref();
    const tried: number[] = [];

    await using server = await deploy(1, async (host, [port]) => {
      if (tried.push(port) === 1) await once(squatter.listen(port, '127.0.0.1'), 'listening');
      return { url: () => '', nodes: [await startNode(host, 'mongod', port, [])] };
    });
    squatter.close();

    expect(tried).toHaveLength(2);
    expect(server.nodes[0].port).toBe(tried[1]);
  });
});
