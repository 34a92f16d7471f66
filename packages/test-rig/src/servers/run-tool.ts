import type { Host } from '../hosts/host.js';
import { until } from '../tools/until.js';

/** Runs a program to its end. A host keeps no exit code, so success is read from the output. */
export async function runTool(host: Host, program: string, args: string[], success: RegExp): Promise<void> {
  const log = `${program}.log`;
  const pid = await host.spawn(program, args, log);
  await until(async () => !(await host.isRunning(pid)), { timeout: 90_000, message: `${program} to end` });
  const output = await host.read(log);
  if (!success.test(output)) throw new Error(`${program} failed:\n${output}`);
}
