import { startPostgres, startRedis } from '@tailrace/test-rig';
import { describe } from 'vitest';
import { fleetSuite } from './suites/fleet.ts';

describe('processes that share a store in Redis', () => {
  fleetSuite(startRedis);
});

describe('processes that share a store in PostgreSQL', () => {
  fleetSuite(startPostgres);
});
