import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, statSync } from 'node:fs';
import { tethered, type Command } from './child';
import { output } from './context';
import { programEnv } from './private-copy';

const NOBODY = 65534;
const IN_USER_NAMESPACE: Command = ['unshare', '--user', `--map-user=${NOBODY}`, `--map-group=${NOBODY}`];

/** Who PostgreSQL's programs run as. They refuse to run as root. */
export interface PostgresUser {
  /** Hands a folder over to this user. */
  own(dir: string): Promise<void>;
  /** Starts a program on the cluster in `dir`, in a process group of its own. */
  spawn(command: Command, dir: string): ChildProcess;
}

interface Ids {
  uid: number;
  gid: number;
}

export function postgresUser(postgres: string): PostgresUser {
  if (process.getuid?.() !== 0) return user({ own: () => Promise.resolve() });
  if (process.platform === 'linux') {
    const works = ([program, ...args]: Command, ids?: Ids): boolean =>
      spawnSync(program, args, { ...ids, cwd: '/', env: programEnv(postgres) }).status === 0;
    const ids = idsOf('postgres') ?? { uid: NOBODY, gid: NOBODY };
    if (works([postgres, '--version'], ids)) return user({ ids, own: (dir) => chown(dir, ids) });
    // The programs are where only root can reach them. In a user namespace, root keeps its files and loses its name.
    if (works([...IN_USER_NAMESPACE, postgres, '--version'])) {
      return user({ prefix: IN_USER_NAMESPACE, own: (dir) => chown(dir, { uid: 0, gid: 0 }) });
    }
  }
  throw new Error(
    `PostgreSQL refuses to run as root, and ${postgres} cannot be run as another user here. ` +
      'Run Midwatch as an ordinary user, or set MIDWATCH_POSTGRES_BIN to a folder that every user can read.',
  );
}

function user({ ids, prefix, own }: { ids?: Ids; prefix?: Command; own: PostgresUser['own'] }): PostgresUser {
  return {
    own,
    spawn(command, dir) {
      // Another user has no path through the private data folder, so it is handed its own folder already open.
      const opened = ids ? [openSync(dir, 'r')] : [];
      const inner = tethered(command);
      const [program, ...args]: Command = prefix ? [...prefix, ...inner] : inner;
      try {
        return spawn(program, args, {
          ...ids,
          cwd: '/',
          env: { ...programEnv(command[0]), PGDATA: ids ? '/proc/self/fd/3' : dir },
          detached: true,
          stdio: ['pipe', 'ignore', 'pipe', ...opened],
        });
      } finally {
        opened.forEach((fd) => closeSync(fd));
      }
    },
  };
}

function idsOf(name: string): Ids | undefined {
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, name], { encoding: 'utf8' }).stdout));
  return uid && gid ? { uid, gid } : undefined;
}

async function chown(dir: string, { uid, gid }: Ids): Promise<void> {
  if (statSync(dir).uid !== uid) await output('chown', ['-R', `${uid}:${gid}`, `${dir}/`], {});
}
