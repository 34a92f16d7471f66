import type { Change } from '../contracts/change.js';
import type { Notice } from '../contracts/notice.js';
import type { Partition } from '../contracts/position.js';
import type { Status } from '../contracts/status.js';
import { defineCapability } from './capability.js';

/** One call of a `handler` or a `batchHandler`. */
export interface HandlerCall {
  readonly id: string;
  readonly partition: Partition;
  readonly attempt: number;
  readonly changes: readonly Change[];
  readonly isBatch: boolean;
}

/** Must call `proceed` once, at once, and return or throw what that does. A result that is a promise may be wrapped. */
export type Interceptor = (call: HandlerCall, proceed: () => unknown) => unknown;

/** For telemetry. `listen` and `intercept` return the function that undoes them. */
export interface Observation {
  status(): Status[];
  listen(listener: (notice: Notice) => void): () => void;
  intercept(interceptor: Interceptor): () => void;
  /** Gives a notice to the log and to every listener. It is for a package that stands on a model, such as the mirror. */
  publish?(notice: Notice): void;
  /** Aborted once everything is closed. */
  readonly lifetime: AbortSignal;
}

export const Observation = defineCapability<Observation>(
  'tailrace.observation',
  'Pass what createTailrace() gives, or a model such as blockingModel(feed).',
);
