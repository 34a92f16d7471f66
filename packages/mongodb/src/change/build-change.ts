import { elementsOf } from '@tailrace/core';
import type { Change, ChangeType, Element, Position, UpdateDescription } from '@tailrace/core';
import type { ServerEvent } from './event.js';

/** How the bytes from the server stand to the change that is made of them. */
export interface Shape {
  /** The bytes as the fields of a change event. Only the codec needs them. */
  readonly elementsOf: (bytes: Buffer) => Element[];
  readonly projectUpdate?: (update: UpdateDescription) => UpdateDescription;
}

export const PLAIN_EVENT: Shape = { elementsOf };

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

  constructor(target: object, bytes: Buffer, shape: Shape) {
    super(target);
    this.#bytes = bytes;
    this.#shape = shape;
  }

  static read(target: object): Element[] | undefined {
    return #bytes in target ? target.#shape.elementsOf(target.#bytes) : undefined;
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
export function eventElementsOf(change: object): Element[] | undefined {
  return Stamp.read(change);
}

export function buildChange(
  bytes: Buffer,
  fields: ServerEvent,
  type: ChangeType,
  position: Position,
  version: string,
  shape: Shape,
): Change {
  const { documentKey, fullDocument, updateDescription } = fields;
  const change = {
    type,
    // `null` is a lookup that found the document gone.
    removed: type === 'delete' || type === 'leave' || fullDocument === null,
    id: documentKey._id,
    documentKey,
    collection: fields.ns!.coll!,
    document: fullDocument ?? undefined,
    before: fields.fullDocumentBeforeChange ?? undefined,
    update: updateDescription && shape.projectUpdate ? shape.projectUpdate(updateDescription) : updateDescription,
    time: fields.wallTime,
    position,
    version,
  };
  return new Stamp(change, bytes, shape) as unknown as Change;
}
