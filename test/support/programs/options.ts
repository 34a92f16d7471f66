// Under exactOptionalPropertyTypes, an option takes a setting that may be missing only if its type names `undefined`. This
// file is only compiled, and an error in it names the options that would force a cast.

import type { RetryOptions, SubscribeOptions } from '@tailrace/blocking';
import type { LeaseOptions } from '@tailrace/competing';
import type { BackfillOptions, DrainOptions, Filter, SupervisorOptions } from '@tailrace/core';
import type { CheckpointOptions } from '@tailrace/durable';
import type { LiveQueryOptions, ServeOptions } from '@tailrace/live-query';
import type { ConnectOptions } from '@tailrace/live-query/client';
import type { AnswerOptions, ListenOptions, MessagingOptions, PublishOptions } from '@tailrace/messaging';
import type { RequestAllOptions } from '@tailrace/messaging';
import type { MirrorOptions } from '@tailrace/mirror';
import type { FromModelOptions } from '@tailrace/mongoose';
import type { SubscriptionOptions } from '@tailrace/nestjs';
import type { EventPatternOptions } from '@tailrace/nestjs/transport';
import type { InstrumentOptions } from '@tailrace/opentelemetry';
import type { KafkaSinkOptions } from '@tailrace/sink-kafka';
import type { PostgresSinkOptions } from '@tailrace/sink-postgres';
import type { WebhookSinkOptions } from '@tailrace/sink-webhook';
import type { TailraceOptions } from '@tailrace/starter';
import type { MongoStoreOptions } from '@tailrace/store-mongodb';
import type { PostgresStoreOptions } from '@tailrace/store-postgres';
import type { RedisStoreOptions } from '@tailrace/store-redis';
import type { SyncOptions } from '@tailrace/sync';
import type { MemoryFeedOptions } from '@tailrace/testing';

type Optional<T> = { [K in keyof T]-?: object extends Pick<T, K> ? K : never }[keyof T];
type RefusingUndefined<T> = T extends unknown
  ? { [K in Optional<T>]: Record<K, undefined> extends Pick<T, K> ? never : K }[Optional<T>]
  : never;

type Options =
  | (SubscribeOptions | SubscriptionOptions | RetryOptions | Filter | BackfillOptions | DrainOptions)
  | (SupervisorOptions | LeaseOptions | CheckpointOptions | InstrumentOptions | MemoryFeedOptions)
  | (MessagingOptions | ListenOptions | PublishOptions | AnswerOptions | RequestAllOptions | EventPatternOptions)
  | (MirrorOptions | Omit<SyncOptions, 'map'> | KafkaSinkOptions | PostgresSinkOptions | WebhookSinkOptions)
  | (TailraceOptions | LiveQueryOptions | ServeOptions<unknown> | ConnectOptions | FromModelOptions)
  | (MongoStoreOptions | PostgresStoreOptions | RedisStoreOptions);

export const refusing: Record<RefusingUndefined<Options>, never> = {};
