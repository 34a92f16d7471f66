import type { Position } from '@tailrace/core';
import { atEnd, clusterTimeOf, comparePositions, isAtEnd, tokenOf, withToken } from '../position/position.js';
import { collectionOfChange, compareTimes, timeOfToken, tokenBeforeWrite } from '../position/token.js';

/**
 * Gives the function that moves a member's position up to that of its cursor. It returns `undefined` if the member is
 * there already.
 *
 * The token of a change holds the document's key, which may be another tenant's, and which the member would store and
 * show. So the member gets only the change's time.
 */
export function quietPositionsAt(cursor: Position): (member: Position) => Position | undefined {
  const token = tokenOf(cursor);
  const time = timeOfToken(token);
  const keyless = withToken(cursor, collectionOfChange(token) === undefined ? token : tokenBeforeWrite(time));
  return (member) => {
    if (comparePositions(keyless, member) > 0) return isAtEnd(cursor) ? atEnd(keyless) : keyless;
    const reachesEnd = isAtEnd(cursor) && !isAtEnd(member) && compareTimes(clusterTimeOf(member), time) === 0;
    return reachesEnd ? atEnd(member) : undefined;
  };
}
