import { join } from 'node:path';
import { startProgram } from '@tailrace/test-rig';
import { writeFileSync } from 'node:fs';
import { add, emptyProject, OUTSIDE } from './installing.ts';

/** The last release that runs on Node 20. */
const VERDACCIO = 'verdaccio@6.8.0';

/** Its own command cannot choose a free port. With no uplink, it contacts no other registry. */
const SERVER = `import { runServer } from 'verdaccio';
const server = await runServer({
  self_path: import.meta.dirname,
  storage: import.meta.dirname + '/storage',
  auth: { htpasswd: { file: import.meta.dirname + '/htpasswd' } },
  packages: { '@tailrace/*': { access: '$all', publish: '$all' } },
  web: { enable: false },
  log: { type: 'stdout', level: 'fatal' },
});
server.listen(0, '127.0.0.1', () => console.log('port ' + server.address().port));`;

/** An empty registry on loopback. `npmrc` sends the scope `@tailrace` to it. */
export async function startVerdaccio(folder) {
  await add(emptyProject(folder), [VERDACCIO]);
  writeFileSync(join(folder, 'server.mjs'), SERVER);
  const program = startProgram(join(folder, 'server.mjs'), { env: OUTSIDE });
  const stop = () => program[Symbol.asyncDispose]();
  try {
    const address = `//127.0.0.1:${(await program.waitForLine('port ', { timeout: 60_000 })).split(' ')[1]}/`;
    // npm refuses to publish without a token, although this registry asks for none.
    return { url: `http:${address}`, npmrc: `@tailrace:registry=http:${address}\n${address}:_authToken=none\n`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
