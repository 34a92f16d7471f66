import { expect, test } from 'vitest';
import { mayBeSameDeployment } from '../src/source/same-deployment.ts';

const primary = { isRouter: false, isPrimary: true, setName: 'rs0', clusterId: undefined, collectionId: 'x' };
const secondary = { ...primary, isPrimary: false };
const router = { isRouter: true, isPrimary: true, setName: undefined, clusterId: 'c', collectionId: 'x' };
const restricted = { ...router, clusterId: undefined };

test.for([
  ['two primaries, as of a set and its restored copy', primary, primary, false],
  ['a primary and its secondary', primary, secondary, true],
  ['a secondary of a set with another name', primary, { ...secondary, setName: 'rs1' }, false],
  ['a secondary with another collection', primary, { ...secondary, collectionId: 'y' }, false],
  ['a router and a member', router, primary, false],
  ['two routers of a cluster', router, router, true],
  ['routers of two clusters', router, { ...router, clusterId: 'd' }, false],
  ["a router whose user may not read the cluster's id", router, restricted, true],
  ['the same, without the collection', router, { ...restricted, collectionId: '' }, false],
  ['the same, if that user may not list collections either', router, { ...restricted, collectionId: undefined }, true],
])('%s', ([, a, b, expected]) => {
  const [one, other] = [
    { ...a, processId: '1' },
    { ...b, processId: '2' },
  ];
  expect([mayBeSameDeployment(one, other), mayBeSameDeployment(other, one)]).toEqual([expected, expected]);
});
