import { access, constants, open, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { messageOf, type RunnerDefinition } from '#libs/contracts';
import { findUser } from './account';
import { readEnvFile } from './env-file';
import { inheritedEnvironment } from './launch';

const SHELLS = ['sh', 'bash', 'dash', 'ash', 'ksh', 'zsh'];
/** What a shell does itself, and the system need have no program for. */
const SHELL_WORDS = new Set(
  (
    '. : alias break builtin case cd command continue coproc declare echo eval exec exit export false for function getopts ' +
    'hash if kill let local mapfile popd printf pushd pwd read readarray readonly return select set setopt shift shopt source ' +
    'test time trap true type typeset ulimit umask unset until wait while'
  ).split(' '),
);
/** A command's first two words, as far as the shell takes them literally. */
const PLAIN_START = /^(?:exec +)?([\w./+@][\w./+@-]*)(?=$|\s)(?: +([\w./][\w./+@-]*)(?=$|\s))?/;
/** A fallback, or a function's definition, means that the first word need not be a program. */
const NOT_SO_SIMPLE = /\|\||^\S+\s*\(/;
const INTERPRETER = /^(python[\d.]*|node|ruby|perl|php|(ba|da|z)?sh)$/;
const SCRIPT = /\.(py|[cm]?[jt]s|rb|pl|php|sh)$/;
const FIRST_LINE_BYTES = 256;

interface EntrypointFault {
  detail: string;
  /** Absent when the detail says it. */
  fix?: string;
}

/** Why a command could not start on this machine. It runs nothing, and judges only a plain first command. */
export async function entrypointFault(definition: RunnerDefinition): Promise<EntrypointFault | undefined> {
  const { entrypoint, cwd, user, shell = '' } = definition;
  if (entrypoint === undefined || cwd === undefined) return undefined;
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory())
    return { detail: `its folder ${cwd} does not exist.`, fix: 'Create it, or correct `cwd`.' };
  try {
    if (user !== undefined) await findUser(user);
  } catch (error) {
    return { detail: messageOf(error) };
  }

  const [shellProgram = ''] = shell.trim().split(/\s+/);
  const folders = await searchPath(definition);
  const ofShell = await programFault(shellProgram, cwd, folders);
  if (ofShell) return { ...ofShell, fix: 'Install it, or set `shell`.' };

  const command = entrypoint.trim();
  const [, program, argument] = PLAIN_START.exec(command) ?? [];
  if (!SHELLS.includes(basename(shellProgram)) || NOT_SO_SIMPLE.test(command)) return undefined;
  if (program === undefined || SHELL_WORDS.has(program)) return undefined;
  const script =
    argument !== undefined && SCRIPT.test(argument) && INTERPRETER.test(basename(program))
      ? resolve(cwd, argument)
      : undefined;
  return (await programFault(program, cwd, folders)) ?? (script === undefined ? undefined : scriptFault(script));
}

/** Undefined when only a run can tell. */
async function searchPath({ path = [], env = {}, env_file }: RunnerDefinition): Promise<string[] | undefined> {
  const fromFile = env_file === undefined ? {} : await readEnvFile(env_file).catch(() => undefined);
  if (!fromFile) return undefined;
  const { PATH = '' } = { ...inheritedEnvironment(), ...fromFile, ...env };
  return PATH.includes('$') ? undefined : [...path, ...PATH.split(':')];
}

async function programFault(program: string, cwd: string, folders?: string[]): Promise<EntrypointFault | undefined> {
  if (program.includes('/')) return fileFault(resolve(cwd, program));
  if (!folders) return undefined;
  for (const folder of folders) if (await isExecutable(resolve(cwd, folder, program))) return undefined;
  const fix = (await isFile(resolve(cwd, program)))
    ? `Write it as ./${program}.`
    : 'Install it, or add its folder to `path` in the runbook.';
  return { detail: `${program} is not on its PATH.`, fix };
}

async function fileFault(file: string): Promise<EntrypointFault | undefined> {
  if (!(await isFile(file))) return missing(file);
  if (!(await isExecutable(file))) return { detail: `${file} is not executable.`, fix: 'Run `chmod +x` on it.' };
  const [line, interpreter] = /^#![ \t]*(\/\S+).*\r?/.exec(await startOf(file)) ?? [];
  if (line?.endsWith('\r'))
    return { detail: `${file} has Windows line ends, which break its #! line.`, fix: 'Save it with LF line ends.' };
  if (interpreter === undefined || (await isExecutable(interpreter))) return undefined;
  return { detail: `${file} needs ${interpreter}, which is not there.`, fix: 'Install it, or correct the #! line.' };
}

async function scriptFault(file: string): Promise<EntrypointFault | undefined> {
  return (await isFile(file)) ? undefined : missing(file);
}

function missing(file: string): EntrypointFault {
  return { detail: `there is no file ${file}.`, fix: 'Correct `entrypoint`, or `cwd`, where a relative path starts.' };
}

async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isFile() ?? false;
}

async function isExecutable(path: string): Promise<boolean> {
  return (
    (await isFile(path)) &&
    access(path, constants.X_OK).then(
      () => true,
      () => false,
    )
  );
}

/** Empty for a program that may be run and not read. */
async function startOf(file: string): Promise<string> {
  const handle = await open(file).catch(() => undefined);
  try {
    const read = await handle?.read(Buffer.alloc(FIRST_LINE_BYTES));
    return read?.buffer.toString('utf8', 0, read.bytesRead) ?? '';
  } finally {
    await handle?.close();
  }
}
