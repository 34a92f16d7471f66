import { leaseTimesOf, type LeaseOptions } from '@tailrace/competing';
import {
  TailraceError,
  type CheckpointStore,
  type ConnectionLike,
  type Size,
  type SupervisorOptions,
} from '@tailrace/core';
import { invalidOption, isConnection, memoryBudgetOf, parseDuration, unknownOption } from '@tailrace/core/internal';
import type { CheckpointOptions } from '@tailrace/durable';
import { watchdogTimeoutOf, type WatchdogOptions } from '@tailrace/mongodb';
import * as z from 'zod';
import type { Logger } from './log-notices.js';

/** The shape of the driver's `MongoClient`, so that a client from another copy of the driver fits too. */
export interface ClientLike {
  db(name?: string): unknown;
  connect(): Promise<unknown>;
}

export interface TailraceOptions<Store extends CheckpointStore = CheckpointStore> extends SupervisorOptions {
  /** A connection string that names a database. `MONGODB_URI` by default. */
  readonly url?: string | undefined;
  /** Your own client, in place of `url`. Tailrace never closes it. */
  readonly client?: ClientLike | undefined;
  /** A Mongoose connection, in place of `url`. Tailrace waits until it is open, and never closes it. */
  readonly connection?: ConnectionLike | undefined;
  /** Needed with `client`. With `url` or `connection`, it replaces the database that they name. */
  readonly database?: string | undefined;
  /** The collection `tailrace` in that database by default. */
  readonly store?: Store | undefined;
  /** A pino logger, or `false` for no logs. */
  readonly logger?: Logger | false | undefined;
  readonly checkpoint?: CheckpointOptions | undefined;
  readonly lease?: LeaseOptions | undefined;
  readonly watchdog?: WatchdogOptions | undefined;
  /** Bounds the changes and rows that have been read and not yet handled, as in `'256MB'`. */
  readonly memory?: Size | undefined;
}

const withMethods = (names: readonly string[]) => (value: unknown) =>
  names.every((name) => typeof (value as Record<string, unknown> | null)?.[name] === 'function');

const callback = z.custom((value) => typeof value === 'function', 'a function');

/** `parseDuration` throws its own, more exact, error. */
const duration = (name: string) => z.custom((value) => parseDuration(name, value) >= 0).optional();

const checkpoint = z.strictObject(
  { every: duration('checkpoint.every'), quietEvery: duration('checkpoint.quietEvery') },
  "an object such as { every: '1s' }",
);

const schema = z.strictObject(
  {
    url: z.string('a connection string').optional(),
    client: z.custom(withMethods(['db', 'connect']), 'a MongoClient').optional(),
    connection: z.custom(isConnection, 'a Mongoose connection, such as mongoose.connection or Order.db').optional(),
    database: z.string('a name').min(1, 'a name').optional(),
    store: z.custom(withMethods(['get', 'put', 'delete', 'list']), 'a store with get, put, delete and list').optional(),
    logger: z
      .custom(
        (value) => value === false || withMethods(['debug', 'info', 'warn', 'error'])(value),
        'a pino logger or false',
      )
      .optional(),
    checkpoint: checkpoint.optional(),
    lease: z.custom((value) => leaseTimesOf(value as LeaseOptions)).optional(),
    watchdog: z.custom((value) => watchdogTimeoutOf(value as WatchdogOptions)).optional(),
    memory: z.custom((value) => memoryBudgetOf(value as Size)).optional(),
    stopTimeout: duration('stopTimeout'),
    autoStart: z.boolean('true or false').optional(),
    onFatal: callback.optional(),
    onNotice: callback.optional(),
  } satisfies Record<keyof TailraceOptions, z.ZodType>,
  'an object of options, such as { url }',
);

export function checkOptions(options: TailraceOptions): void {
  if (isConnection(options?.client)) {
    const message = 'client must be a MongoClient, but is a Mongoose connection. Give it as { connection }.';
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  const [issue] = schema.safeParse(options, { reportInput: true }).error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys') {
    const [owner, { shape }] = issue.path.length > 0 ? ['checkpoint', checkpoint] : ['createTailrace', schema];
    throw unknownOption(owner, issue.keys[0]!, Object.keys(shape));
  }
  if (issue) {
    const name = issue.path.join('.') || "createTailrace's argument";
    // Only a number or a boolean is shown, because a misplaced object or string could hold a password.
    if (typeof issue.input === 'number' || typeof issue.input === 'boolean')
      throw invalidOption(name, issue.message, issue.input);
    throw new TailraceError('INVALID_OPTIONS', `${name} must be ${issue.message}.`);
  }
  const [one, other] = (['url', 'client', 'connection'] as const).filter((name) => options[name] !== undefined);
  if (other) throw new TailraceError('INVALID_OPTIONS', `Give createTailrace a ${one} or a ${other}, and not both.`);
  if (options.client && options.database === undefined) {
    throw new TailraceError('INVALID_OPTIONS', "With a client, name the database too: { client, database: 'shop' }.");
  }
}
