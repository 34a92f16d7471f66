export interface Settings {
  /** How many documents. */
  readonly count: number;
  readonly rounds: number;
  /** Where to write the chart of the drain. */
  readonly chart?: string | undefined;
}

/** Prints what it measures, and resolves to whether its targets are met. */
export type Scenario = (settings: Settings) => Promise<boolean>;

/**
 * The backlog for a rate that is compared with a quick reader's. Subscribing takes half a second on a one-member set, where
 * each linearizable read waits for the journal. Over a shorter backlog, that would decide the ratio.
 */
export const longBacklogOf = (count: number) => Math.ceil(count * 2.5);
