// The one table that classifies MongoDB's errors. It checks shapes and not classes, since an error may come from
// another copy of the driver. adr/classifying-errors.md explains its sources and its order.

import { isTokenFailure } from '../driver-internals/token-failures.js';

/**
 * - `transient`: the same call may succeed later, as after an election, a lost connection, overload or a full quota.
 * - `unauthorized`: the credentials are wrong, or the user lacks a privilege.
 * - `history-lost`: the oplog no longer holds a stream's position.
 * - `unsupported`: this server, namespace or API version lacks the command or the stage.
 * - `invalid`: the server or the driver refuses this request, and will refuse it again.
 * - `client-closed`: the application has closed the client.
 * - `unknown`: all else, including whatever is not an error of MongoDB.
 */
export type MongoErrorKind =
  | 'transient'
  | 'unauthorized'
  | 'history-lost'
  | 'unsupported'
  | 'invalid'
  | 'client-closed'
  | 'unknown';

/** The server labels an error only for the kind of operation that a driver retries, so the codes are listed too. */
const CODES: Partial<Record<MongoErrorKind, Record<string, number>>> = {
  transient: {
    // The retryable reads and retryable writes specifications.
    HostUnreachable: 6,
    HostNotFound: 7,
    NetworkTimeout: 89,
    ShutdownInProgress: 91,
    ReadConcernMajorityNotAvailableYet: 134,
    PrimarySteppedDown: 189,
    ExceededTimeLimit: 262,
    SocketException: 9001,
    NotWritablePrimary: 10107,
    InterruptedAtShutdown: 11600,
    InterruptedDueToReplStateChange: 11602,
    NotPrimaryNoSecondaryOk: 13435,
    NotPrimaryOrSecondary: 13436,
    // The change streams specification.
    CursorNotFound: 43,
    StaleShardVersion: 63,
    FailedToSatisfyReadPreference: 133,
    StaleEpoch: 150,
    RetryChangeStream: 234,
    StaleConfig: 13388,
    // The transactions specification: the result of a commit is unknown.
    MaxTimeMSExpired: 50,
    WriteConcernTimeout: 64,
    // The server labels these in a stream or in a transaction.
    LockTimeout: 24,
    WriteConflict: 112,
    StaleDbVersion: 249,
    NoSuchTransaction: 251,
    PreparedTransactionInProgress: 267,
    ConnectionPoolExpired: 317,
    InternalTransactionNotSupported: 358,
    ConnectionError: 384,
    MigrationBlockingOperationCoordinatorCleaningUp: 406,
    PooledConnectionAcquisitionExceededTimeLimit: 407,
    UpdatesStillPending: 412,
    InterruptedDueToReshardingCriticalSection: 453,
    InterruptedDueToAddShard: 471,
    InterruptedDueToTimeseriesUpgradeDowngrade: 485,
    PrimaryOnlyServiceInitializing: 488,
    // Overload, and a lack of room.
    TemporarilyUnavailable: 365,
    ResourceExhausted: 402,
    AdmissionQueueOverflow: 433,
    RateLimitExceeded: 449,
    PooledConnectionAcquisitionRejected: 450,
    IngressRequestRateLimitExceeded: 462,
    InterruptedDueToOverload: 473,
    SearchRequestRejectedDueToOverload: 489,
    OutOfDiskSpace: 14031,
    // An operation that was killed, signing keys that are still being made, and a login that has expired.
    QueryPlanKilled: 175,
    KeyNotFound: 211,
    CursorKilled: 237,
    ReauthenticationRequired: 391,
    Interrupted: 11601,
  },
  unauthorized: { Unauthorized: 13, AuthenticationFailed: 18 },
  'history-lost': { CappedPositionLost: 136, ChangeStreamHistoryLost: 286 },
  unsupported: {
    CommandNotFound: 59,
    InvalidNamespace: 73,
    CommandNotSupported: 115,
    CommandNotSupportedOnView: 166,
    DocumentDbFeatureNotSupported: 303,
    APIStrictError: 323,
    UnrecognizedPipelineStage: 40324,
    ChangeStreamOnStandalone: 40573,
  },
  invalid: {
    BadValue: 2,
    FailedToParse: 9,
    IllegalOperation: 20,
    IndexNotFound: 27,
    UnknownReplWriteConcern: 79,
    UnsatisfiableWriteConcern: 100,
    DocumentValidationFailure: 121,
    InvalidPipelineOperator: 168,
    NoQueryExecutionPlans: 291,
    InvalidRegularExpression: 51091,
  },
};

const KIND_OF_CODE = new Map(
  Object.entries(CODES).flatMap(([kind, codes]) => Object.values(codes).map((code) => [code, kind as MongoErrorKind])),
);

const TRANSIENT_LABELS = new Set<unknown>([
  'ResumableChangeStreamError',
  'RetryableWriteError',
  'TransientTransactionError',
  'UnknownTransactionCommitResult',
  // The client backpressure specification. Whatever Tailrace sends is safe to repeat, so either label is enough.
  'RetryableError',
  'SystemOverloadedError',
  'PoolRequestedRetry',
]);

/** The driver's own errors, which have no code. */
const KIND_OF_NAME = new Map<unknown, MongoErrorKind>([
  ['MongoNetworkError', 'transient'],
  ['MongoNetworkTimeoutError', 'transient'],
  ['MongoServerSelectionError', 'transient'],
  ['MongoServerClosedError', 'transient'],
  ['MongoStalePrimaryError', 'transient'],
  ['MongoPoolClearedError', 'transient'],
  ['PoolClearedOnNetworkError', 'transient'],
  // The driver closes the pool of a member that has left the set.
  ['MongoPoolClosedError', 'transient'],
  ['MongoWaitQueueTimeoutError', 'transient'],
  ['MongoOperationTimeoutError', 'transient'],
  // The service that gives tokens or keys has failed.
  ['MongoOIDCError', 'transient'],
  ['MongoAzureError', 'transient'],
  ['MongoGCPError', 'transient'],
  ['MongoAWSError', 'transient'],
  ['MongoCryptKMSRequestNetworkTimeoutError', 'transient'],
  ['MongoMissingCredentialsError', 'unauthorized'],
  ['MongoCompatibilityError', 'unsupported'],
  ['MongoNotConnectedError', 'client-closed'],
  ['MongoTopologyClosedError', 'client-closed'],
  ['MongoClientClosedError', 'client-closed'],
]);

/**
 * Atlas's shared tiers give one code to all their errors, so only the text tells them apart. The first match decides.
 */
const ATLAS_ERROR = 8000;
const ATLAS_TEXTS: readonly (readonly [RegExp, MongoErrorKind])[] = [
  [
    /bad auth|auth(entication)? (failed|required)|not allowed to do action|not authorized|unauthorized/i,
    'unauthorized',
  ],
  [/quota|already using \d|rate limit|too many|try again/i, 'transient'],
  [/atlas tier/i, 'unsupported'],
];
const LONGEST_TEXT = 1000;

/** Classifies an error from the server or the driver. It takes any value, never throws, and ignores `cause`. */
export function classifyMongoError(error: unknown): MongoErrorKind {
  try {
    return classify(error as DriverError);
  } catch {
    return 'unknown';
  }
}

/** The server's error code, or NaN. It takes any value, and never throws. */
export function mongoCodeOf(error: unknown): number {
  try {
    const { code } = error as DriverError;
    // A client with `promoteValues: false` leaves the code in its BSON wrapper.
    const isWrapped = typeof code === 'object' && code !== null && '_bsontype' in code;
    return typeof code === 'number' || isWrapped ? Number(code) : NaN;
  } catch {
    return NaN;
  }
}

/** For a failure that a command's reply names. The error has `errorLabels`, as the driver's do, so it is classified by its code. */
export function errorOfWriteFailure({ code, errmsg }: { readonly code: number; readonly errmsg: string }): Error {
  return Object.assign(new Error(errmsg), { code, errorLabels: [] });
}

interface DriverError {
  readonly name?: unknown;
  readonly code?: unknown;
  readonly message?: unknown;
  readonly errorLabels?: unknown;
}

function classify(error: DriverError): MongoErrorKind {
  if (isTokenFailure(error)) return 'transient';
  const { name, errorLabels } = error;
  // Trust a code only on the driver's errors, which all have `errorLabels`. Other libraries use numeric codes too: to
  // gRPC, 7 means "permission denied".
  if (!Array.isArray(errorLabels)) return KIND_OF_NAME.get(name) ?? 'unknown';
  const code = mongoCodeOf(error);
  const kind =
    code === ATLAS_ERROR ? atlasKindOf(error, errorLabels) : (KIND_OF_CODE.get(code) ?? KIND_OF_NAME.get(name));
  // These are permanent, whatever labels they have.
  if (kind === 'client-closed' || kind === 'history-lost') return kind;
  return errorLabels.some((label) => TRANSIENT_LABELS.has(label)) ? 'transient' : (kind ?? 'unknown');
}

function atlasKindOf({ message }: DriverError, labels: readonly unknown[]): MongoErrorKind | undefined {
  const text = String(message).slice(0, LONGEST_TEXT);
  const known = ATLAS_TEXTS.find(([pattern]) => pattern.test(text));
  return known?.[1] ?? (labels.includes('HandshakeError') ? 'unauthorized' : undefined);
}
