import { execFile } from 'node:child_process';
import { statSync, type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';

const COMMIT = /^[0-9a-f]{40}([0-9a-f]{24})?$/;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_SYMBOLIC_REFS = 5;

/** The files that an answer rests on, missing ones too. It holds while none of them changes. */
class Sources {
  private readonly stamps = new Map<string, string>();

  get unchanged(): boolean {
    return [...this.stamps].every(([path, stamp]) => stampOf(statOf(path)) === stamp);
  }

  stat(path: string): Stats | undefined {
    const stats = statOf(path);
    this.stamps.set(path, stampOf(stats));
    return stats;
  }

  async read(path: string): Promise<string> {
    const stats = this.stat(path);
    return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? (await readFile(path, 'utf8')).trim() : '';
  }
}

const answers = new LRUCache<string, { sources: Sources; commit: string | undefined }>({ max: 5000 });

/** The commit that is checked out at `cwd`, if any. It costs a few stats while nothing changes. */
export async function gitCommit(cwd: string): Promise<string | undefined> {
  const known = answers.get(cwd);
  if (known?.sources.unchanged) return known.commit;
  const sources = new Sources();
  const head = await readHead(resolve(cwd), sources).catch(() => '');
  const commit = COMMIT.test(head) ? head : undefined;
  answers.set(cwd, { sources, commit });
  return commit;
}

/** Reads git's files itself: git may not be installed, and refuses a checkout that another user owns. */
async function readHead(cwd: string, sources: Sources): Promise<string> {
  const git = await findGitFolder(cwd, sources);
  if (!git) return '';
  const common = resolve(git, await sources.read(join(git, 'commondir')));
  if (sources.stat(join(common, 'reftable/tables.list'))) {
    // This format is binary, so git is asked, once for each change.
    sources.stat(join(git, 'reftable/tables.list'));
    return (await promisify(execFile)('git', ['rev-parse', 'HEAD'], { cwd, timeout: 5000 })).stdout.trim();
  }
  let head = await sources.read(join(git, 'HEAD'));
  for (let step = 0; step < MAX_SYMBOLIC_REFS && head.startsWith('ref: '); step++) {
    const ref = head.slice('ref: '.length);
    head = (await sources.read(join(common, ref))) || packed(await sources.read(join(common, 'packed-refs')), ref);
  }
  return head;
}

async function findGitFolder(folder: string, sources: Sources): Promise<string | undefined> {
  const path = join(folder, '.git');
  const stats = sources.stat(path);
  if (stats?.isDirectory()) return path;
  // A worktree or a submodule has a file that points at the folder.
  if (stats) return resolve(folder, (await sources.read(path)).replace('gitdir: ', ''));
  return dirname(folder) === folder ? undefined : findGitFolder(dirname(folder), sources);
}

function packed(refs: string, ref: string): string {
  const line = refs.split('\n').find((candidate) => candidate.endsWith(` ${ref}`));
  return line?.split(' ')[0] ?? '';
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}
