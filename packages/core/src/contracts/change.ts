import type { Position } from './position.js';

/** A document whose shape nobody has declared. */
// oxlint-disable-next-line typescript/no-explicit-any -- as in the driver, so that untyped programs can read fields
export type Document = Record<string, any>;

export const CHANGE_TYPES = ['snapshot', 'insert', 'update', 'replace', 'delete', 'leave'] as const;
export type ChangeType = (typeof CHANGE_TYPES)[number];

export type IdOf<T> = '_id' extends keyof T ? Exclude<T['_id'], undefined> : Document[string];

export interface UpdateDescription {
  readonly updatedFields: Document;
  readonly removedFields: readonly string[];
  readonly truncatedArrays: readonly { field: string; newSize: number }[];
}

interface ChangeBase<T> {
  /** The document's `_id`. */
  readonly id: IdOf<T>;
  /** The `_id`, and on a sharded collection the shard key. */
  readonly documentKey: Document;
  /** Every change that is `Delivered` has it. A change that a program builds itself may leave it out. */
  readonly database?: string;
  readonly collection: string;
  /** The document before the change. Needs exact images. */
  readonly before: T | undefined;
  readonly time: Date;
  readonly position: Position;
  /** It sorts as text in commit order, and a change has the same one on every delivery. Many rows share one. */
  readonly version: string;
  /** Every change that is `Delivered` has one. A change that a program builds itself may leave it out. */
  readonly eventId?: string;
  /** Equal for the changes of one transaction, and otherwise `undefined`. */
  readonly transactionId?: string | undefined;
}

interface Variant<Raw, Type extends ChangeType, Removed extends boolean, Image, Update> extends ChangeBase<Raw> {
  readonly type: Type;
  /** The document is not, or is no longer, in the set that the filter selects. */
  readonly removed: Removed;
  readonly document: Image;
  readonly update: Update;
}

/** The only kinds of change that a subscription with `operations: ['insert']` gets. */
export type InsertChange<T = Document, Raw = T> =
  | Variant<Raw, 'insert', false, T, undefined>
  | Variant<Raw, 'snapshot', false, T, undefined>;

/**
 * TypeScript narrows it by `type` and by `removed`. `Image` is the document that an update carries, which is `undefined`
 * with `images: 'none'`. If a schema turns the stored document into a `T`, then `Raw` is the stored one: `id` and
 * `before` keep that type.
 */
export type Change<T = Document, Image = T, Raw = T> =
  | InsertChange<T, Raw>
  | Variant<Raw, 'replace', false, T, undefined>
  | Variant<Raw, 'update', false, Image, UpdateDescription>
  | Variant<Raw, 'update', true, undefined, UpdateDescription>
  | Variant<Raw, 'delete', true, undefined, undefined>
  | Variant<Raw, 'leave', true, T | undefined, UpdateDescription | undefined>;

/** A change as handlers, observers and the list of dead letters get it, such as `Delivered<Change<Order>>`. */
export type Delivered<C = Change> = C & {
  /** Short text that is the same on every delivery, and unique to this change or row: an idempotency key. */
  readonly eventId: string;
  readonly database: string;
};

/** Names a change in a status, a notice or an error, without its content. */
export interface ChangeRef {
  readonly database?: string | undefined;
  readonly collection: string;
  readonly documentKey: Document;
  readonly time: Date;
  readonly position: Position;
}

export function refOf({ database, collection, documentKey, time, position }: ChangeRef): ChangeRef {
  return { ...(database !== undefined && { database }), collection, documentKey, time, position };
}
