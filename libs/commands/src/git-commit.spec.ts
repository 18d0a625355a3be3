import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { gitCommit } from './git-commit';

const root = mkdtempSync(join(tmpdir(), 'git-commit-test-'));
afterAll(() => rmSync(root, { recursive: true }));

function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org'];
  return execFileSync('git', [...identity, ...args], { cwd, env: { PATH: process.env.PATH }, stdio: 'pipe' })
    .toString()
    .trim();
}

function commit(cwd, message) {
  git(cwd, 'commit', '--allow-empty', '-m', message);
  return git(cwd, 'rev-parse', 'HEAD');
}

(which.sync('git', { nothrow: true }) ? it : it.skip)('follows a checkout through its changes', async () => {
  const repository = join(root, 'repository');
  const cwd = join(repository, 'jobs');
  mkdirSync(cwd, { recursive: true });
  await gitCommit(cwd);
  git(repository, 'init');
  expect(await gitCommit(cwd)).toBeUndefined();
  const first = commit(cwd, 'first');
  expect(await gitCommit(cwd)).toBe(first);
  const second = commit(cwd, 'second');
  git(cwd, 'pack-refs', '--all');
  expect(await gitCommit(cwd)).toBe(second);
  const third = commit(cwd, 'third');
  expect(await gitCommit(cwd)).toBe(third);
  git(cwd, 'checkout', '--detach', first);
  expect(await gitCommit(cwd)).toBe(first);

  const worktree = join(root, 'worktree');
  git(cwd, 'worktree', 'add', '-b', 'side', worktree);
  expect(await gitCommit(worktree)).toBe(first);
  const fourth = commit(worktree, 'fourth');
  expect([await gitCommit(worktree), await gitCommit(cwd)]).toEqual([fourth, first]);
});

it('gives nothing for a folder that does not exist', async () => {
  expect(await gitCommit('/no/such/folder')).toBeUndefined();
});
