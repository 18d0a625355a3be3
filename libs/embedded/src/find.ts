import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import which from 'which';
import { messageOf } from '#libs/contracts';
import { output, type Context } from './context';
import { cacheFolder, lockCache, makeCopy, privateCopies, programEnv } from './private-copy';
import type { Program } from './programs';

interface Found {
  path: string;
  version: string;
}

/** Looks on this machine only. A setting that names something unusable is an error, never passed over. */
export async function find(program: Program, env: NodeJS.ProcessEnv): Promise<Found | undefined> {
  const { variable } = program.setting;
  const chosen = env[variable];
  if (chosen) {
    return examine(program, program.setting.toPath(chosen)).catch((cause: unknown) => {
      throw new Error(`${variable} does not lead to ${program.wanted}: ${messageOf(cause)}. Correct it or unset it.`);
    });
  }
  const folders = [
    ...(env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder)),
    ...program.foldersUnder('/'),
    ...program.homebrewFolders,
    ...privateCopies(env).flatMap((root) => program.foldersUnder(root)),
  ];
  for (const path of [program.usedBefore, ...folders.map((folder) => join(folder, program.name))]) {
    const found = path && (await examine(program, path).catch(() => undefined));
    if (found) return found;
  }
  return undefined;
}

/** Finds the program, or else fetches a private copy, or else says how to install it. */
export async function obtain(program: Program, context: Context): Promise<Found> {
  const found = await find(program, context.env);
  if (found) return found;
  const unlock = await lockCache(program.name, context);
  try {
    return (await find(program, context.env)) ?? (await fetchCopy(program, context));
  } finally {
    unlock();
  }
}

async function fetchCopy(program: Program, context: Context): Promise<Found> {
  const root = join(cacheFolder(context.env), program.copyName);
  const check = (): Promise<Found> => {
    const paths = program.foldersUnder(root).map((folder) => join(folder, program.name));
    return examine(program, paths.find((path) => existsSync(path)) ?? join(root, program.name));
  };
  const failures: string[] = [];
  for (const fetcher of program.fetchers.filter(({ client }) => onPath(client, context.env))) {
    context.say(`Found no ${program.wanted}. Fetching a private copy with ${fetcher.client}, into ${root}`);
    try {
      return await makeCopy(root, fetcher, context, check);
    } catch (error) {
      context.signal?.throwIfAborted();
      failures.push(`A private copy could not be fetched: ${messageOf(error)}`);
    }
  }
  throw new Error([`Midwatch needs ${program.wanted}.`, ...failures, installAdvice(program, context.env)].join('\n'));
}

export function installAdvice(program: Program, env: NodeJS.ProcessEnv): string {
  const command = Object.entries(program.install).find(([client]) => onPath(client, env))?.[1];
  if (!command) return `Install it, and put it on the PATH or set ${program.setting.variable}.`;
  return `Install it with: ${process.getuid?.() === 0 ? command.replace('sudo ', '') : command}`;
}

export function onPath(client: string, env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.PATH && which.sync(client, { path: env.PATH, nothrow: true }));
}

async function examine(program: Program, candidate: string): Promise<Found> {
  if (!existsSync(candidate)) throw new Error(`there is no ${candidate}`);
  // A link on the PATH need not have its companions beside it.
  const path = program.companions.length > 0 ? realpathSync(candidate) : candidate;
  const missing = program.companions.find((name) => !existsSync(join(dirname(path), name)));
  if (missing) throw new Error(`there is no ${missing} beside ${path}`);
  const printed = await output(path, ['--version'], { cwd: '/', env: programEnv(path), timeout: 30_000 });
  const version = /\d+(\.\d+)*/.exec(printed)?.[0];
  if (!version || !program.accepts(version)) throw new Error(`${path} is version ${version ?? 'unknown'}`);
  return { path, version };
}
