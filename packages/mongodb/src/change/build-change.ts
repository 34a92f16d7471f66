import type { Change, ChangeType, Delivered, Position, UpdateDescription } from '@tailrace/core';
import { elementsOf, type Element } from '@tailrace/core/internal';
import type { ServerEvent } from './event.js';

/** How the bytes from the server stand to the change that is made of them. */
export interface Shape {
  /** The bytes as the fields of a change event. Only the codec needs them. */
  readonly elementsOf: (bytes: Buffer) => Element[];
  readonly projectUpdate?: (update: UpdateDescription) => UpdateDescription;
}

/** A change as it was delivered, whatever a handler has done to the object since. */
export interface Original {
  readonly type: ChangeType;
  readonly position: Position;
  readonly version: string;
  readonly eventId: string;
  readonly elements: readonly Element[];
}

export const PLAIN_EVENT: Shape = { elementsOf };

// Makes what `{}` makes. When V8 finds the objects of a literal all alive, as those of a slice are, it may make all later
// ones in the old generation. That happened in one run of four, and nearly doubled the work.
function Plain() {}
Plain.prototype = Object.prototype;

// A constructor that returns its argument lets a subclass put private fields on a plain object. So a change carries
// its bytes at no cost, and still logs, spreads, clones and compares as the plain object that it is.
class Adopter {
  constructor(target: object) {
    return target;
  }
}

class Stamp extends Adopter {
  readonly #bytes: Buffer;
  readonly #shape: Shape;
  readonly #type: ChangeType;
  readonly #position: Position;
  readonly #version: string;
  readonly #eventId: string;

  constructor(target: Delivered, bytes: Buffer, shape: Shape) {
    super(target);
    this.#bytes = bytes;
    this.#shape = shape;
    this.#type = target.type;
    this.#position = target.position;
    this.#version = target.version;
    this.#eventId = target.eventId;
  }

  static read(target: object): Original | undefined {
    if (!(#bytes in target)) return undefined;
    const elements = target.#shape.elementsOf(target.#bytes);
    return {
      type: target.#type,
      position: target.#position,
      version: target.#version,
      eventId: target.#eventId,
      elements,
    };
  }

  static size(target: object): number {
    return #bytes in target ? target.#bytes.length : 0;
  }
}

/** Zero for anything but a change that was built here. */
export function sizeOf(change: unknown): number {
  return typeof change === 'object' && change !== null ? Stamp.size(change) : 0;
}

/** `undefined` for anything but a change that was built here. */
export function originalOf(change: unknown): Original | undefined {
  return typeof change === 'object' && change !== null ? Stamp.read(change) : undefined;
}

export function buildChange(
  bytes: Buffer,
  fields: ServerEvent,
  type: ChangeType,
  position: Position,
  version: string,
  eventId: string,
  shape: Shape,
): Change {
  const { documentKey, fullDocument, updateDescription } = fields;
  const change = new (Plain as unknown as new () => Record<keyof Change, unknown>)();
  change.type = type;
  // `null` is a lookup that found the document gone.
  change.removed = type === 'delete' || type === 'leave' || fullDocument === null;
  change.id = documentKey._id;
  change.documentKey = documentKey;
  change.collection = fields.ns!.coll!;
  change.document = fullDocument ?? undefined;
  change.before = fields.fullDocumentBeforeChange ?? undefined;
  change.update = updateDescription && shape.projectUpdate ? shape.projectUpdate(updateDescription) : updateDescription;
  change.time = fields.wallTime;
  change.position = position;
  change.version = version;
  change.eventId = eventId;
  return new Stamp(change as Delivered, bytes, shape) as unknown as Change;
}
