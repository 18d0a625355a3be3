import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, statSync } from 'node:fs';
import { messageOf } from '#libs/contracts';
import { MARKER_DESCRIPTOR } from '../processes/families';
import type { Launch } from '../protocol';
import type { AttemptFiles } from './files';
import type { Pipe } from './pipe';

const UNUSED = Array<'ignore'>(MARKER_DESCRIPTOR - 3).fill('ignore');

/** Starts the command's shell, as the leader of a new session. */
export function spawnJob(launch: Launch, files: AttemptFiles, pipe: Pipe): ChildProcess {
  const output = pipe.openWriteEnd(launch.account);
  try {
    return spawn(launch.program, launch.args, {
      cwd: launch.cwd,
      env: { ...launch.env, MIDWATCH_CONTEXT: files.context, MIDWATCH_REPORT: files.report },
      // With a uid, libuv also drops the supplementary groups.
      ...launch.account,
      detached: true,
      stdio: ['ignore', output, output, ...UNUSED, files.reportDescriptor],
    });
  } finally {
    closeSync(output);
  }
}

/** The system gives the same code for a missing folder as for a missing program. */
export function explainSpawnError(error: unknown, { cwd, program }: Launch): string {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (!syscall?.startsWith('spawn')) return `The command's files could not be made: ${messageOf(error)}.`;
  try {
    statSync(`${cwd}/.`);
  } catch (fault) {
    return (fault as NodeJS.ErrnoException).code === 'EACCES'
      ? `The folder ${cwd} is closed to the executor's user. Let that user enter it, or correct \`cwd\`.`
      : `The folder ${cwd} does not exist on this executor. Create it, or correct \`cwd\`.`;
  }
  switch (code) {
    case 'ENOENT':
      return `The shell ${program} was not found on this executor. Install it, or set \`shell\`.`;
    case 'EACCES':
      return `The shell ${program} may not be run. Check its permissions and those of the folders in PATH, or set \`shell\`.`;
    case 'E2BIG':
      return 'The entrypoint or the environment is larger than the system allows. Move the long text to a file.';
    default:
      return `The command could not be started: ${messageOf(error)}.`;
  }
}
