import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** For a layer that must query what a feed watches. */
export interface SourceDatabase {
  /** The driver's `Db`. It is not typed here, because this package does not depend on the driver. */
  readonly db: unknown;
}

export const SourceDatabase = defineCapability<SourceDatabase>('tailrace.source-database', ADD_A_SOURCE);
