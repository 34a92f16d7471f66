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
 * A change without the losses of decoding: number types, the order of numeric keys, dates outside JavaScript's range.
 * It takes the very object that was delivered, not a copy.
 */
export interface Codec {
  bson(change: Change<unknown>): ExactBson;
  encode(change: Change<unknown>): string;
  /** A change that cannot be decoded is an `UNDECODABLE_CHANGE`, unless `lossy` asks for it as nearly as it can be read. */
  decode(text: string, options?: { lossy?: boolean }): Change;
  /** Its size in bytes, as it was sent. Zero for anything but a delivered change. */
  size(change: Change<unknown>): number;
  /**
   * An aggregation expression whose value is exactly this BSON document. It is `{ $literal: Map }` whenever the driver
   * can send the document as it is, which is unless it holds a date outside JavaScript's range.
   */
  expression(document: Uint8Array): Document;
}

export const Codec = defineCapability<Codec>('tailrace.codec', ADD_A_SOURCE);
