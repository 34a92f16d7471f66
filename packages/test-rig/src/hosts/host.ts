export type ServerProgram = 'mongod' | 'mongos';

/** Where one deployment's processes and files live. Paths are relative to its scratch directory. */
export interface Host {
  readonly networkArgs: string[];
  makeDirectory(path: string): Promise<void>;
  /** Readable by its owner only, as a key file must be. */
  writeSecret(path: string, text: string): Promise<void>;
  read(path: string): Promise<string>;
  /** Runs in the scratch directory, with all output going to `log`, which is emptied first. Returns the pid. */
  spawn(program: ServerProgram, args: string[], log: string): Promise<number>;
  isRunning(pid: number): Promise<boolean>;
  signal(pid: number, signal: NodeJS.Signals): Promise<void>;
  /** Ends every process and removes every file. */
  close(): Promise<void>;
}

export class PortTaken extends Error {}
