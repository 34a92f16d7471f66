import { quote } from '@tailrace/core/internal';
import type { Settings } from './settings.js';

/** Servers that share a fault share its warning. */
export function warningsOf(servers: readonly Settings[]): string[] {
  const warnings = servers.flatMap((settings) => [evictionWarning(settings), persistenceWarning(settings)]);
  return [...new Set(warnings)].filter((warning) => warning !== undefined);
}

function evictionWarning({ evictionPolicy }: Settings): string | undefined {
  if (!evictionPolicy?.startsWith('allkeys-')) return undefined;
  return (
    `Redis has the maxmemory-policy ${quote(evictionPolicy)}, so it can evict every stored position when its memory ` +
    'is full. Set it to noeviction or a volatile-* policy.'
  );
}

function persistenceWarning({ appendOnly, snapshots }: Settings): string | undefined {
  if (appendOnly !== false || snapshots) return undefined;
  const fault =
    snapshots === false
      ? 'Redis has no persistence, neither an append-only file nor snapshots, so a restart loses'
      : 'Redis keeps no append-only file and does not say whether it saves snapshots. Without persistence a restart loses';
  return `${fault} every stored position. Set appendonly to yes.`;
}
