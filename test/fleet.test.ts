import { describe } from 'vitest';
import { fleetSuite } from './suites/fleet.ts';
import { sharedServer } from './support/scene.ts';

describe('processes that share a store in MongoDB', () => {
  fleetSuite(sharedServer);
});
