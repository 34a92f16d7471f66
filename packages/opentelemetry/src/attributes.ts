// The names are those of OpenTelemetry's semantic conventions for messaging.

import type { Attributes } from '@opentelemetry/api';

/** A live query's or an `observe`'s stream has a new suffix each time, which would make a new series. */
const SUFFIX = /^(live-query:.*)#\d+$|^(.*)#[0-9a-f]{8}$/s;

export function attributesOf(id: string, partition?: number): Attributes {
  return {
    'messaging.system': 'mongodb',
    'messaging.consumer.group.name': id.replace(SUFFIX, '$1$2'),
    ...(partition !== undefined && { 'messaging.destination.partition.id': String(partition) }),
  };
}

/** Few values, as a metric needs: a code where there is one, or else the class. */
export function errorType(error: unknown): string {
  const { code, name } = Object(error) as { code?: unknown; name?: unknown };
  if (typeof code === 'string' || typeof code === 'number') return String(code);
  return typeof name === 'string' ? name : '_OTHER';
}
