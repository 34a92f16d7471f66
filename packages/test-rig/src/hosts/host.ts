/** Where one deployment's processes and files live. Paths are relative to its scratch directory. */
export interface Host {
  /** What a server binds to, so that only this machine's loopback reaches it. */
  readonly address: string;
  makeDirectory(path: string): Promise<void>;
  /** Replaces `to`, if it exists. */
  copyDirectory(from: string, to: string): Promise<void>;
  /** Writes a file that only its owner can read, as MongoDB demands of a key file. */
  writeSecret(path: string, text: string): Promise<void>;
  read(path: string): Promise<string>;
  /**
   * Runs in the scratch directory, with all output going to `log`, which is emptied first. Returns the pid. `endWith` is
   * the signal that ends it at once, SIGKILL by default.
   */
  spawn(program: string, args: string[], log: string, endWith?: NodeJS.Signals): Promise<number>;
  isRunning(pid: number): Promise<boolean>;
  signal(pid: number, signal: NodeJS.Signals): Promise<void>;
  /** Ends every process and removes every file. */
  close(): Promise<void>;
}

export interface Account {
  uid: number;
  gid: number;
}

export interface Image {
  name: string;
  /** The scratch directory. */
  directory: string;
  user?: string;
}

/** Programs on this machine, by name, or a container image that has them. */
export type Installation = { programs: Record<string, string | undefined>; account?: Account } | { image: Image };

export class PortTaken extends Error {}
