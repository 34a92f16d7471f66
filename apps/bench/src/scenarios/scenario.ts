export interface Settings {
  /** How many documents. */
  readonly count: number;
  readonly rounds: number;
}

/** Prints what it measures, and resolves to whether its targets are met. */
export type Scenario = (settings: Settings) => Promise<boolean>;
