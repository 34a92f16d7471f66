import { TailraceError, type Duration } from '@tailrace/core';
import { checkChoice, checkKeys, invalidOption, parseDuration } from '@tailrace/core/internal';
import { MESSAGE_FORMATS, type MessageFormat } from '@tailrace/mongodb';
import { endpointOf, type Endpoint } from './endpoint.js';
import { signerOf, type Sign } from './signature.js';

export interface WebhookSinkOptions {
  /** A user and a password in it are sent as basic authentication. */
  readonly url: string | URL;
  /** Base64, with or without `whsec_`. During a rotation give a list, and each request is signed with all of them. */
  readonly secret: string | readonly string[];
  /** `'tailrace'` by default. */
  readonly format?: MessageFormat | undefined;
  /** More headers for every request, such as `authorization`. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** How long to wait for an answer, `'15s'` by default. */
  readonly timeout?: Duration | undefined;
  /** The longest pause that a receiver can ask for, `'5m'` by default. */
  readonly maxRetryAfter?: Duration | undefined;
}

export interface Settings {
  readonly endpoint: Endpoint;
  readonly sign: Sign;
  readonly format: MessageFormat;
  readonly timeoutMs: number;
  readonly longestPauseMs: number;
}

export function settingsOf(options: WebhookSinkOptions): Settings {
  // `checkKeys` would show the value, which is likely to be the URL.
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new TailraceError('INVALID_OPTIONS', 'webhookSink takes one object, as in webhookSink({ url, secret }).');
  }
  checkKeys('webhookSink', options, ['url', 'secret', 'format', 'headers', 'timeout', 'maxRetryAfter']);
  const { url, secret, format = 'tailrace', headers = {}, timeout = '15s', maxRetryAfter = '5m' } = options;
  const timeoutMs = parseDuration('timeout', timeout);
  if (timeoutMs === 0) throw invalidOption('timeout', 'more than zero', timeout);
  return {
    endpoint: endpointOf(url, headers),
    sign: signerOf(secret),
    format: checkChoice('format', format, MESSAGE_FORMATS),
    timeoutMs,
    longestPauseMs: parseDuration('maxRetryAfter', maxRetryAfter),
  };
}
