import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Stored } from './installation';
import { aptPostgres, condaPostgres, fetchWithApt, type Fetcher } from './package-clients';

const OLDEST_POSTGRES = 14;
const OLDEST_NATS = '2.9.10';
const HOMEBREW = ['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'];

/** What a data folder needs of one server's program, and where to look for it. */
export interface Program {
  /** The name of its executable. */
  name: string;
  /** What will do, in words. */
  wanted: string;
  accepts(version: string): boolean;
  /** Executables that must sit beside it. */
  companions: string[];
  setting: { variable: string; toPath(value: string): string };
  usedBefore: string | undefined;
  /** The folders that may hold it on a system, or in a private copy, with this root. */
  foldersUnder(root: string): string[];
  homebrewFolders: string[];
  /** Names its private copies in the cache. */
  copyName: string;
  fetchers: Fetcher[];
  /** The command that installs it, for each package client. */
  install: Record<string, string>;
}

export function postgresProgram(dir: string, stored?: Stored): Program {
  // A cluster opens only under the major version that made it.
  const versionFile = join(dir, 'postgres', 'PG_VERSION');
  const major = existsSync(versionFile) ? parseInt(readFileSync(versionFile, 'utf8')) : undefined;
  return {
    name: 'postgres',
    wanted: major
      ? `PostgreSQL ${major} (which made ${dirname(versionFile)})`
      : `PostgreSQL ${OLDEST_POSTGRES} or later`,
    accepts: (version) => (major ? parseInt(version) === major : parseInt(version) >= OLDEST_POSTGRES),
    companions: ['initdb'],
    setting: { variable: 'MIDWATCH_POSTGRES_BIN', toPath: (folder) => resolve(folder, 'postgres') },
    usedBefore: stored?.postgres_program,
    foldersUnder: (root) => [
      ...subfolders(join(root, 'usr/lib/postgresql')).map((folder) => join(folder, 'bin')),
      ...subfolders(join(root, 'usr'), 'pgsql-').map((folder) => join(folder, 'bin')),
      join(root, 'bin'),
    ],
    homebrewFolders: HOMEBREW.flatMap((root) => subfolders(join(root, 'opt'), 'postgresql')).map((f) => join(f, 'bin')),
    copyName: major ? `postgres-${major}` : 'postgres',
    fetchers: [aptPostgres(major), ...['micromamba', 'mamba', 'conda'].map((client) => condaPostgres(client, major))],
    install: {
      'apt-get': `sudo apt-get install postgresql${major ? `-${major}` : ''}`,
      brew: `brew install postgresql@${major ?? 17}`,
      dnf: 'sudo dnf install postgresql-server',
      pacman: 'sudo pacman -S postgresql',
      apk: `sudo apk add postgresql${major ?? ''}`,
    },
  };
}

export function natsProgram(stored?: Stored): Program {
  return {
    name: 'nats-server',
    wanted: `nats-server ${OLDEST_NATS} or later`,
    accepts: (version) => compareVersions(version, OLDEST_NATS) >= 0,
    companions: [],
    setting: { variable: 'MIDWATCH_NATS_SERVER', toPath: (file) => resolve(file) },
    usedBefore: stored?.nats_program,
    foldersUnder: (root) => [join(root, 'usr/sbin'), join(root, 'usr/bin')],
    homebrewFolders: HOMEBREW.map((root) => join(root, 'bin')),
    copyName: 'nats-server',
    fetchers: [fetchWithApt(() => Promise.resolve(['nats-server']))],
    install: {
      'apt-get': 'sudo apt-get install nats-server',
      brew: 'brew install nats-server',
      dnf: 'sudo dnf install nats-server',
      pacman: 'sudo pacman -S nats-server',
      apk: 'sudo apk add nats-server',
    },
  };
}

/** The entries of `parent` whose names start so, highest version first. */
export function subfolders(parent: string, prefix = ''): string[] {
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => name.startsWith(prefix)) : [];
  return names.sort((a, b) => compareVersions(b, a)).map((name) => join(parent, name));
}

/** Orders by the numbers in each. `Intl` would too, at the price of its tables in a process that stays resident. */
function compareVersions(a: string, b: string): number {
  const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(6, '0'));
  return Number(padded(a) > padded(b)) - Number(padded(a) < padded(b));
}
