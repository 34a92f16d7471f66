export interface Settings {
  /** How many documents. */
  readonly count: number;
  readonly rounds: number;
  /** Where to write the chart of the drain. */
  readonly chart?: string | undefined;
}

/** Prints what it measures, and resolves to whether its targets are met. */
export type Scenario = (settings: Settings) => Promise<boolean>;
