import { startPostgres, startRedis } from '@tailrace/test-rig';
import { deadLettersSuite } from './suites/dead-letters.ts';

deadLettersSuite('Redis', startRedis);
deadLettersSuite('PostgreSQL', startPostgres);
