import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#libs/contracts';
import type { Context } from './context';
import { tryLock, type Unlock } from './lock';
import type { Fetcher } from './package-clients';
import { subfolders } from './programs';

/** Written last. A conda environment cannot be moved, so a copy is made in place. */
const COMPLETE = '.midwatch-copy';

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  if (env.XDG_CACHE_HOME) return resolve(env.XDG_CACHE_HOME, 'midwatch');
  // Under root, PostgreSQL runs as another user, who cannot reach root's home.
  return process.getuid?.() === 0 ? '/var/cache/midwatch' : join(homedir(), '.cache', 'midwatch');
}

/** The root of each finished copy. */
export function privateCopies(env: NodeJS.ProcessEnv): string[] {
  return subfolders(cacheFolder(env)).filter((root) => existsSync(join(root, COMPLETE)));
}

/** Waits for whoever else is fetching this program. */
export async function lockCache(program: string, { env, signal }: Context): Promise<Unlock> {
  const cache = cacheFolder(env);
  try {
    mkdirSync(cache, { recursive: true });
    for (;;) {
      const unlock = tryLock(join(cache, `${program}.lock`));
      if (unlock) return unlock;
      await sleep(200, undefined, { signal });
    }
  } catch (cause) {
    const fix = 'Set XDG_CACHE_HOME to a folder that you can write to.';
    throw new Error(`Cannot keep a copy of ${program} in ${cache}: ${messageOf(cause)}. ${fix}`, { cause });
  }
}

/** Makes a copy in `root`, and keeps it only if `check` passes. */
export async function makeCopy<T>(
  root: string,
  fetcher: Fetcher,
  context: Context,
  check: () => Promise<T>,
): Promise<T> {
  const remove = (): void => rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  remove();
  try {
    await fetcher.fetch(root, context);
    const result = await check();
    writeFileSync(join(root, COMPLETE), '');
    return result;
  } catch (error) {
    remove();
    throw error;
  }
}

/** A clean environment for a server's program. An unpacked Debian package finds its shared libraries through it. */
export function programEnv(path: string): NodeJS.ProcessEnv {
  const root = /^(.+)\/usr\/lib\/postgresql\/\d+\/bin$/.exec(dirname(path))?.[1];
  const unpacked = root ? ['usr/lib', 'lib'].flatMap((lib) => subfolders(join(root, lib))) : [];
  const libraries = [...unpacked.filter((folder) => /-linux-[^/]+$/.test(folder)), process.env.LD_LIBRARY_PATH];
  return { PATH: '/usr/bin:/bin', LC_ALL: 'C', LD_LIBRARY_PATH: libraries.filter(Boolean).join(':') || undefined };
}
