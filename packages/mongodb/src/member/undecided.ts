import type { Position } from '@tailrace/core';

/**
 * Thrown for an event that only the member's own pipeline can deal with, such as one that lacks its exact images. The
 * member then reads up to `position` from a cursor of its own, on which the server does all the work.
 */
export class UndecidedEvent extends Error {
  readonly position: Position;

  constructor(position: Position) {
    super('An event needs the server');
    this.position = position;
  }
}
