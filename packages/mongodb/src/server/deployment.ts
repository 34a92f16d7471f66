import { TailraceError } from '@tailrace/core';
import { readFirst } from '@tailrace/core/internal';
import type { ClusterTime, Db } from 'mongodb';
import { prefixOf } from '../position/position.js';
import type { Time } from '../position/token.js';
import { ifAllowed, notReadyError } from './failure.js';
import { READ } from './read-options.js';
import { obstacleToWatching, type ServerKind } from './support.js';

export interface Deployment {
  readonly sharded: boolean;
  /** On a replica set, the member that has answered. */
  readonly host: string | undefined;
  /** What the positions of this database begin with. */
  readonly prefix: string;
  /** The cluster time of the last write. A router's may be behind that of its shards. */
  readonly lastWrite: Time;
  /** On a replica set, the last write that a majority has. */
  readonly commitPoint: Time | undefined;
  /** The signed cluster time, which a session can present to a member that has not yet heard of that time. */
  readonly clusterTime: ClusterTime | undefined;
  /** The later of the server's clock and its cluster time. */
  readonly seconds: number;
}

interface Hello extends ServerKind {
  localTime: Date;
  operationTime: Time;
  lastWrite?: { majorityOpTime?: { ts: Time } };
  $clusterTime: { clusterTime: Time };
}

export async function readDeployment(db: Db, signal: AbortSignal): Promise<Deployment> {
  await using session = db.client.startSession();
  const hello = (await db.command({ hello: 1 }, { ...READ, session, signal })) as Hello;
  const sharded = hello.msg === 'isdbgrid';
  const unsupported = obstacleToWatching(hello);
  if (unsupported) {
    const message = `${unsupported.problem} ${unsupported.fix}`;
    const refusal = new TailraceError('UNSUPPORTED_SOURCE', message);
    throw unsupported.mayPass ? notReadyError(message, refusal) : refusal;
  }
  const clusterId = await readClusterId(db, sharded, signal);
  return {
    sharded,
    host: hello.me,
    prefix: prefixOf({ database: db.databaseName, setName: hello.setName ?? '', clusterId }),
    lastWrite: hello.operationTime,
    commitPoint: hello.lastWrite?.majorityOpTime?.ts,
    clusterTime: session.clusterTime,
    seconds: Math.max(hello.$clusterTime.clusterTime.t, Math.floor(hello.localTime.getTime() / 1000)),
  };
}

/**
 * Two deployments often share a set name, but never this id. Reading it needs the role `clusterMonitor`, so it is
 * optional.
 */
async function readClusterId(db: Db, sharded: boolean, signal: AbortSignal): Promise<string | undefined> {
  const options = { ...READ, signal };
  const id: { toString(): string } | undefined = sharded
    ? (await ifAllowed(readFirst(db.client.db('config').collection('version').find({}, options))))?.clusterId
    : (await ifAllowed(db.client.db('admin').command({ replSetGetConfig: 1 }, options)))?.config?.settings
        ?.replicaSetId;
  return id?.toString();
}
