import type { Account } from './host.js';

export interface SpawnRequest {
  id: number;
  file: string;
  args: string[];
  log: string;
  endWith: NodeJS.Signals;
  account?: Account;
}

export type KeeperReport =
  | { type: 'ready'; directory: string }
  | { type: 'spawned'; id: number; pid: number }
  | { type: 'refused'; id: number; reason: string }
  | { type: 'exited'; pid: number };
