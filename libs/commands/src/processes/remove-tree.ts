import { execFile } from 'node:child_process';

/** Removes what it can. Unlike Node's own, `rm` cannot be led elsewhere by a folder that is swapped for a link. */
export function removeTree(path: string): Promise<void> {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? '/usr/local/bin'}` };
  return new Promise((resolve) => execFile('rm', ['-rf', '--', path], { env }, () => resolve()));
}
