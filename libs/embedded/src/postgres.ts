import type { ChildProcess } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Child } from './child';
import type { ClaimedFolder } from './claimed-folder';
import type { Context } from './context';
import { obtain } from './find';
import { LOOPBACK, OWN_USER } from './installation';
import { postgresUser, type PostgresUser } from './postgres-user';
import { postgresProgram } from './programs';
import { watchServer, type Server } from './server';

/** Given at each start, over whatever the cluster's files say. */
const FIXED_SETTINGS = {
  listen_addresses: LOOPBACK,
  // A socket's path may have only 107 bytes.
  unix_socket_directories: '',
  fsync: 'on',
  synchronous_commit: 'on',
  logging_collector: 'off',
  log_destination: 'stderr',
  lc_messages: 'C',
  // `log` ranks above `error`, whose messages can quote a statement's values. The client gets those anyway.
  log_min_messages: 'log',
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_parameter_max_length: '0',
};

/** Written once, for the owner to tune. GMT is the one zone that needs no time zone files. */
const DEFAULT_SETTINGS = `shared_buffers = 64MB
max_connections = 200
jit = off
log_checkpoints = off
timezone = 'GMT'
log_timezone = 'GMT'
`;

export async function preparePostgres(folder: ClaimedFolder, context: Context): Promise<Server> {
  const { path } = await obtain(postgresProgram(folder.dir, folder.stored), context);
  const user = postgresUser(path);
  const cluster = join(folder.dir, 'postgres');
  if (!existsSync(cluster)) await createCluster(folder, path, user, cluster);
  folder.remember({ postgres_program: path });
  await user.own(cluster);
  // PostgreSQL refuses a folder that others can read, as one that was copied often is.
  chmodSync(cluster, 0o700);

  return {
    name: 'postgres',
    stopSignal: 'SIGINT',
    launch(port) {
      // After a crash its pid may be another program's. The folder's lock, and PostgreSQL's own check of its shared
      // memory, already keep a second server out.
      rmSync(join(cluster, 'postmaster.pid'), { force: true });
      const settings = Object.entries({ ...FIXED_SETTINGS, port }).map(([name, value]) => `--${name}=${value}`);
      const process = user.spawn([path, ...settings], cluster);
      return watchServer(folder.dir, 'postgres', process, 'ready to accept connections');
    },
  };
}

/** Builds the cluster aside, so that an interrupted first start leaves nothing half made. */
async function createCluster(folder: ClaimedFolder, postgres: string, user: PostgresUser, to: string): Promise<void> {
  const draft = `${to}.new`;
  rmSync(draft, { recursive: true, force: true, maxRetries: 10 });
  mkdirSync(draft, { mode: 0o700 });
  await user.own(draft);

  const initdb = join(dirname(postgres), 'initdb');
  const options = [`--username=${OWN_USER}`, '--auth=reject', '--encoding=UTF8', '--locale=C'];
  await finish(folder, user.spawn([initdb, ...options], draft));
  // Added to what initdb wrote, which has the kind of shared memory that works on this system.
  appendFileSync(join(draft, 'postgresql.conf'), DEFAULT_SETTINGS, { flush: true });
  writeFileSync(join(draft, 'pg_hba.conf'), `host all all ${LOOPBACK}/32 scram-sha-256\n`, { flush: true });

  const setUp = user.spawn(
    [postgres, '--single', '--exit_on_error=on', '--log_min_error_statement=panic', 'postgres'],
    draft,
  );
  const sql = `ALTER ROLE ${OWN_USER} PASSWORD '${folder.stored.postgres_password}'\nCREATE DATABASE ${OWN_USER}\n`;
  await finish(folder, setUp, sql);
  folder.moveIntoPlace(draft, to);
}

async function finish(folder: ClaimedFolder, process: ChildProcess, input = ''): Promise<void> {
  const { ended } = new Child(process);
  if (process.pid) folder.record('postgres', process.pid);
  // A program that ends without reading its input is reported by its exit code.
  process.stdin?.on('error', () => undefined).end(input);
  const [how, said] = await Promise.all([ended, process.stderr ? text(process.stderr) : '']);
  if (how !== 'exit code 0') throw new Error(`Cannot create the database in ${folder.dir} (${how}):\n${said.trim()}`);
}
