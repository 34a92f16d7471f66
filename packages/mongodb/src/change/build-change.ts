import type { Change, ChangeType, Position, UpdateDescription } from '@tailrace/core';
import type { DecodedEvent } from './event.js';

export type ProjectUpdate = (update: UpdateDescription) => UpdateDescription;

/** What a change was made from. */
export interface Provenance {
  readonly bytes: Buffer;
  readonly projectUpdate: ProjectUpdate | undefined;
}

// A constructor that returns its argument lets a subclass put private fields on a plain object. So a change carries
// its bytes at no cost, and still logs, spreads, clones and compares as the plain object that it is.
class Adopter {
  constructor(target: object) {
    return target;
  }
}

class Stamp extends Adopter {
  readonly #bytes: Buffer;
  readonly #projectUpdate: ProjectUpdate | undefined;

  constructor(target: object, bytes: Buffer, projectUpdate: ProjectUpdate | undefined) {
    super(target);
    this.#bytes = bytes;
    this.#projectUpdate = projectUpdate;
  }

  static read(target: object): Provenance | undefined {
    return #bytes in target ? { bytes: target.#bytes, projectUpdate: target.#projectUpdate } : undefined;
  }
}

export function provenanceOf(change: object): Provenance | undefined {
  return Stamp.read(change);
}

export function buildChange(
  { bytes, fields }: DecodedEvent,
  type: ChangeType,
  position: Position,
  version: string,
  projectUpdate?: ProjectUpdate,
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
    update: updateDescription && projectUpdate ? projectUpdate(updateDescription) : updateDescription,
    time: fields.wallTime,
    position,
    version,
  };
  return new Stamp(change, bytes, projectUpdate) as unknown as Change;
}
