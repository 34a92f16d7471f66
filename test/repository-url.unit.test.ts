import { expect, test } from 'vitest';
import { repositoryUrlOf } from '../scripts/repository-url.js';

test.for([
  'https://git.example.com/acme/tailrace',
  'https://robot:secret@git.example.com/acme/tailrace.git/',
  'git@git.example.com:acme/tailrace.git',
  'ssh://git@git.example.com:2222/acme/tailrace.git',
])('the remote %s is published as an address without credentials', (remote) => {
  expect(repositoryUrlOf(remote, {})).toBe('git+https://git.example.com/acme/tailrace.git');
});

test.for(['', '/srv/tailrace', '../tailrace', 'file:///srv/tailrace', 'C:/tailrace'])('%j is no address', (remote) => {
  expect(repositoryUrlOf(remote, {})).toBeUndefined();
});

test("a workflow's repository wins over the remote", () => {
  const env = { GITHUB_SERVER_URL: 'https://hub.example.com', GITHUB_REPOSITORY: 'acme/fork' };
  expect(repositoryUrlOf('git@git.example.com:acme/tailrace.git', env)).toBe(
    'git+https://hub.example.com/acme/fork.git',
  );
});
