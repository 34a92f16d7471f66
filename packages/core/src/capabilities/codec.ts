import type { Change, Document } from '../contracts/change.js';
import { ADD_A_SOURCE, defineCapability } from './capability.js';

/** The parts of a change as the server sent them, each a BSON document. */
export interface ExactBson {
  readonly documentKey: Uint8Array;
  readonly document: Uint8Array | undefined;
  readonly before: Uint8Array | undefined;
  readonly update: Uint8Array | undefined;
}

/**
 * Gives access to a change's exact BSON. Decoding loses number types, the order of numeric keys, and dates outside
 * JavaScript's range. Pass the very object that was delivered: a copy is refused.
 */
export interface Codec {
  bson(change: Change<unknown>): ExactBson;
  encode(change: Change<unknown>): string;
  /**
   * Reads the text that `encode` made. Throws `UNDECODABLE_CHANGE` if the change cannot be decoded, unless `lossy` is
   * set, which decodes as much as possible.
   */
  decode(text: string, options?: { lossy?: boolean }): Change;
  /** The change's size in bytes, as the server sent it. Zero for anything but a delivered change. */
  size(change: Change<unknown>): number;
  /**
   * An aggregation expression whose value is exactly this BSON document. It is `{ $literal: Map }`, unless the document
   * holds a date outside JavaScript's range, which the driver cannot send as it is.
   */
  expression(document: Uint8Array): Document;
}

export const Codec = defineCapability<Codec>('tailrace.codec', ADD_A_SOURCE);
