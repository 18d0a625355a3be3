import { spawn } from 'node:child_process';
import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let root: string | undefined;

/** A new, empty, private folder. It is removed when this process ends, however that happens. */
export function tempFolder(): string {
  root ??= createRoot();
  return mkdtempSync(join(root, 'dir-'));
}

function createRoot(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'midwatch-test-')));
  // Lets a test open one of its folders to another user.
  chmodSync(dir, 0o711);
  // Jest runs no exit handlers, so a shell waits for its stdin to close. It tries again while servers are stopping.
  const script = 'read _; for _ in 1 2 3 4 5; do rm -rf "$0"; sleep 1; [ -e "$0" ] || break; done';
  const sweeper = spawn('/bin/sh', ['-c', script, dir], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  sweeper.unref();
  (sweeper.stdin as Socket).unref();
  return dir;
}
