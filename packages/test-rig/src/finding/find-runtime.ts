import { execFile } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { findExecutable, pathDirectories } from './executable.js';
import { mongodFromMicromamba } from './micromamba.js';
import { firstThatWorks, waysToTry, type Way } from './order.js';

export interface Binaries {
  mongod: string;
  mongos: string | undefined;
}

export type Runtime = Binaries | 'docker';

const OLDEST_MAJOR_VERSION = 7;
const DOWNLOADED_VERSION = '8.0.23';

const attempts: Record<Way, () => Promise<Runtime>> = {
  MONGOD: () => {
    const named = process.env.MONGOD ?? '';
    return checked(findExecutable(named, ['.', ...pathDirectories()]) ?? named);
  },
  PATH: async () => {
    const mongod = findExecutable('mongod', pathDirectories());
    if (!mongod) throw new Error('mongod is not on the PATH');
    return checked(mongod);
  },
  micromamba: async () => checked(await mongodFromMicromamba()),
  download: async () => {
    const { MongoBinary } = await import('mongodb-memory-server-core');
    return checked(await MongoBinary.getPath({ version: DOWNLOADED_VERSION }));
  },
  docker: async () => {
    const { getContainerRuntimeClient } = await import('testcontainers');
    await getContainerRuntimeClient();
    return 'docker';
  },
};

let found: Promise<Runtime> | undefined;

export function findRuntime(): Promise<Runtime> {
  return (found ??= firstThatWorks(waysToTry(process.env), (way) => attempts[way]()));
}

async function checked(mongod: string): Promise<Binaries> {
  const { stdout } = await promisify(execFile)(mongod, ['--version']);
  const version = /^db version v(\S+)/m.exec(stdout)?.[1];
  if (!version) throw new Error(`${mongod} is not a mongod`);
  if (Number.parseInt(version) < OLDEST_MAJOR_VERSION) throw new Error(`${mongod} is too old (${version})`);
  return { mongod, mongos: findExecutable('mongos', [dirname(await realpath(mongod)), ...pathDirectories()]) };
}
