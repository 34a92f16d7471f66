const LABELS = new Set(['TransientTransactionError', 'UnknownTransactionCommitResult', 'RetryableWriteError']);
const NETWORK = /^Mongo(Network|NetworkTimeout|ServerSelection|PoolCleared|WaitQueueTimeout)Error$/;
/** A majority that is late, a shutdown, an election, a killed session. Outside a transaction these have no label. */
const CODES = new Set([64, 91, 189, 10107, 11600, 11601, 11602, 13435, 13436]);

interface Failure {
  readonly name?: unknown;
  readonly code?: number;
  readonly errorLabels?: unknown;
  readonly cause?: unknown;
}

/** Goes by shape, since the error may be from another copy of the driver, and looks into what a handler has wrapped. */
export function isTransient(error: unknown): boolean {
  const seen = new Set<unknown>();
  for (let link = error; typeof link === 'object' && link !== null && !seen.has(link); link = (link as Failure).cause) {
    seen.add(link);
    const { name, code, errorLabels } = link as Failure;
    if (!Array.isArray(errorLabels)) continue;
    if (errorLabels.some((label) => LABELS.has(label)) || NETWORK.test(String(name)) || CODES.has(code ?? NaN))
      return true;
  }
  return false;
}
