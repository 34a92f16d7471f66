import type { Evidence } from './check/evidence.js';
import type { Fault } from './faults/schedule.js';
import type { Mode } from './settings.js';

export interface Plan {
  readonly mode: Mode;
  readonly seed: number;
  readonly schedule: readonly Fault[];
  /** The run fails as a stall if any single wait takes longer than this. */
  readonly boundMs: number;
  /** After this long no further fault begins, and the run is checked as it stands. */
  readonly timeMs?: number;
  /** Keeps the logs of a run that passes too. */
  readonly keep?: boolean;
}

export interface Outcome {
  /** Empty if the run has passed. */
  readonly problems: readonly string[];
  /** For each fault that was survived, how long changes took to flow again. */
  readonly resumedMs: readonly number[];
  /** Undefined if the run was cut short by an error or a stall. */
  readonly evidence: Evidence | undefined;
  readonly tookMs: number;
  /** Where the logs are, if they are kept. */
  readonly directory: string;
}
