import { TailraceError, type Change, type Delivered, type Document } from '@tailrace/core';
import { checkChoice, checkCount, checkFunction, checkKeys, invalidOption } from '@tailrace/core/internal';
import { MESSAGE_FORMATS, type MessageFormat } from '@tailrace/mongodb';
import { isTopicName, TOPIC_RULE } from './topic.js';

/** `C` is the type of the changes, such as `Change<Order>`. */
export interface KafkaSinkOptions<C = Change<Document[string]>> {
  /** One topic for all changes, or a function that names each change's topic. */
  readonly topic?: string | ((change: Delivered<C>) => string) | undefined;
  /** Without `topic`, a change goes to `<topicPrefix>.<database>.<collection>`. It is also Debezium's `source.name`. */
  readonly topicPrefix?: string | undefined;
  /** `'tailrace'` by default. */
  readonly format?: MessageFormat | undefined;
  /** Wraps Debezium's keys and values in `{ schema, payload }`, for a JsonConverter that has `schemas.enable=true`. */
  readonly schemas?: boolean | undefined;
  /** Replaces the key that names the document. Use it with the subscription's `keyBy`. */
  readonly key?: ((change: Delivered<C>) => string) | undefined;
  /** Whether a tombstone follows a `delete` and a `leave`. By default only in Debezium's format, and not with `key`. */
  readonly tombstones?: boolean | undefined;
  /** The most bytes of messages in one request, 1,000,000 by default. A larger message is sent alone. */
  readonly maxBatchBytes?: number | undefined;
  /** One of kafkajs's `CompressionTypes`. Confluent's client takes this setting on the producer instead. */
  readonly compression?: number | undefined;
}

export interface Settings<C> extends KafkaSinkOptions<C> {
  readonly format: MessageFormat;
  readonly tombstones: boolean;
  readonly maxBatchBytes: number;
}

const OPTIONS = ['topic', 'topicPrefix', 'format', 'schemas', 'key', 'tombstones', 'maxBatchBytes', 'compression'];
/** This is below the default limits of a broker (1,048,588 bytes), and equal to that of librdkafka. */
const DEFAULT_BATCH_BYTES = 1_000_000;

export function settingsOf<C>(options: KafkaSinkOptions<C>): Settings<C> {
  checkKeys('kafkaSink', options, OPTIONS);
  checkTopic(options);
  const { format = 'tailrace', schemas = false, key, maxBatchBytes = DEFAULT_BATCH_BYTES, compression } = options;
  const { tombstones = format === 'debezium' && key === undefined } = options;
  checkChoice('format', format, MESSAGE_FORMATS);
  checkChoice('tombstones', tombstones, [true, false]);
  checkFunction('key', key);
  checkCount('maxBatchBytes', maxBatchBytes);
  if (checkChoice('schemas', schemas, [true, false]) && format !== 'debezium') {
    const message =
      "schemas needs format: 'debezium'. Kafka Connect reads Tailrace's format with schemas.enable=false.";
    throw new TailraceError('INVALID_OPTIONS', message);
  }
  if (compression !== undefined && ![0, 1, 2, 3, 4].includes(compression)) {
    throw invalidOption('compression', "one of kafkajs's CompressionTypes, such as CompressionTypes.GZIP", compression);
  }
  return { ...options, format, tombstones, maxBatchBytes };
}

function checkTopic({ topic, topicPrefix }: { topic?: unknown; topicPrefix?: unknown }): void {
  if (topic === undefined && topicPrefix === undefined) {
    throw new TailraceError('INVALID_OPTIONS', 'kafkaSink needs a topic, or a topicPrefix for one topic a collection.');
  }
  if (topic !== undefined && typeof topic !== 'function' && !isTopicName(topic)) {
    throw invalidOption('topic', `a function or ${TOPIC_RULE}`, topic);
  }
  if (topicPrefix !== undefined && !isTopicName(topicPrefix))
    throw invalidOption('topicPrefix', TOPIC_RULE, topicPrefix);
}
