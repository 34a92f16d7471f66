import { describe, inject } from 'vitest';
import { testKills } from './suites/exactly-once.ts';
import { countingScene } from './support/counting-scene.ts';

describe('a counter in MongoDB', () => {
  testKills(20, () => countingScene(inject('mongoUrl')));
});
