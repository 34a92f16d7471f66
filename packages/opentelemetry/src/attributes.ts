// The names are those of OpenTelemetry's semantic conventions for messaging.

import type { Attributes } from '@opentelemetry/api';

/**
 * The id of a live query or an `observe` has a new suffix each time. It is removed, or each would make a new series.
 */
const SUFFIX = /^(live-query:.*)#\d+$|^(.*)#[0-9a-f]{8}$/s;

export const SYSTEM: Attributes = { 'messaging.system': 'mongodb' };

export function attributesOf(id: string, partition?: number): Attributes {
  return {
    ...SYSTEM,
    'messaging.consumer.group.name': id.replace(SUFFIX, '$1$2'),
    ...(partition !== undefined && { 'messaging.destination.partition.id': String(partition) }),
  };
}

/** The error's code, or else its name. A metric's attribute must have few distinct values. */
export function errorType(error: unknown): string {
  const { code, name } = Object(error) as { code?: unknown; name?: unknown };
  if (typeof code === 'string' || typeof code === 'number') return String(code);
  return typeof name === 'string' ? name : '_OTHER';
}
