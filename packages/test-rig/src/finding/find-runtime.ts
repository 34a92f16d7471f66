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

/** Installs conda-forge's build of a version such as 7.0, and checks that `mongod` and `mongos` report it. */
export async function mongodOfVersion(wanted: string): Promise<{ mongod: string; version: string }> {
  const { mongod, mongos } = await checked(await mongodFromMicromamba(wanted));
  const version = await versionOf(mongod, 'mongod');
  if (!`${version}.`.startsWith(`${wanted}.`)) throw new Error(`${mongod} has version ${version}, not ${wanted}`);
  if (!mongos || (await versionOf(mongos, 'mongos')) !== version)
    throw new Error(`${mongod} has no mongos of its version`);
  return { mongod, version };
}

async function versionOf(program: string, kind: keyof Binaries): Promise<string> {
  const { stdout } = await promisify(execFile)(program, ['--version']);
  const version = (kind === 'mongod' ? /^db version v(\S+)/m : /^mongos version v(\S+)/m).exec(stdout)?.[1];
  if (!version) throw new Error(`${program} is not a ${kind}`);
  return version;
}

async function checked(mongod: string): Promise<Binaries> {
  const version = await versionOf(mongod, 'mongod');
  if (Number.parseInt(version) < OLDEST_MAJOR_VERSION) throw new Error(`${mongod} is too old (${version})`);
  return { mongod, mongos: findExecutable('mongos', [dirname(await realpath(mongod)), ...pathDirectories()]) };
}
