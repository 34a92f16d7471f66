import { expect, test } from 'vitest';
import { firstThatWorks, waysToTry } from '../src/finding/order.js';

test('the order is the PATH, micromamba, the download and Docker', () => {
  expect(waysToTry({})).toEqual(['PATH', 'micromamba', 'download', 'docker']);
});

test('MONGOD has no fallback', () => {
  expect(waysToTry({ MONGOD: '/opt/mongod' })).toEqual(['MONGOD']);
});

test('TAILRACE_TEST_DOCKER=1 comes before MONGOD', () => {
  expect(waysToTry({ TAILRACE_TEST_DOCKER: '1', MONGOD: '/opt/mongod' })).toEqual(['docker']);
});

test('an empty MONGOD, TAILRACE_TEST_DOCKER=0 and MONGODB_URI change nothing', () => {
  expect(waysToTry({ MONGOD: '', TAILRACE_TEST_DOCKER: '0', MONGODB_URI: 'mongodb://db' })).toEqual(waysToTry({}));
});

test('no way is tried after the first that works', async () => {
  const tried: string[] = [];
  const found = await firstThatWorks(waysToTry({}), async (way) => {
    tried.push(way);
    if (way === 'PATH') throw new Error('absent');
    return way;
  });
  expect(found).toBe('micromamba');
  expect(tried).toEqual(['PATH', 'micromamba']);
});

test('when no way works, the error gives the reason for each', async () => {
  const finding = firstThatWorks(['PATH', 'docker'], (way) => Promise.reject(new Error(`no ${way}`)));
  await expect(finding).rejects.toThrow(/PATH: no PATH\n.*docker: no docker\nSet MONGOD/);
});
