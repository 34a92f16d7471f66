import type { Duration } from '@tailrace/core';
import { checkKeys, invalidOption, parseDuration } from '@tailrace/core/internal';

export interface LeaseOptions {
  /** How long a process may be silent before others take its partitions. `'10s'` by default. */
  readonly ttl?: Duration | undefined;
  /** How often it shows that it is alive, and reads the others' heartbeats. `'1s'` by default. */
  readonly heartbeat?: Duration | undefined;
}

export interface LeaseTimes {
  readonly ttlMs: number;
  readonly heartbeatMs: number;
}

export function leaseTimesOf(options: LeaseOptions = {}): LeaseTimes {
  checkKeys('lease', options, ['ttl', 'heartbeat']);
  const ttlMs = parseDuration('lease.ttl', options.ttl ?? '10s');
  if (ttlMs < 100) throw invalidOption('lease.ttl', 'at least 100 ms', options.ttl);
  const heartbeatMs = parseDuration('lease.heartbeat', options.heartbeat ?? Math.min(1000, ttlMs / 5));
  if (heartbeatMs < 1 || heartbeatMs > ttlMs / 2) {
    throw invalidOption('lease.heartbeat', 'above zero, and at most half of lease.ttl', options.heartbeat);
  }
  return { ttlMs, heartbeatMs };
}
