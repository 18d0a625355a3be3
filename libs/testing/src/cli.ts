import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadEmbedded, type Child } from '#libs/embedded';
import { tempFolder } from './temp-folder';

export interface CliOptions {
  /** Added to a copy of this process's environment that leads to no installation. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  stdin?: string | Buffer;
}

export interface CliResult {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** Its stdout parsed, or undefined if that is not JSON. */
  json: unknown;
}

export interface RunningCli {
  child: Child;
  /** What it has printed so far. `all` has both streams. */
  printed: { stdout: string; stderr: string; all: string };
  /** Its exit code, once its output is complete. */
  closed: Promise<number | null>;
}

const KEPT_SETTINGS = ['MIDWATCH_POSTGRES_BIN', 'MIDWATCH_NATS_SERVER'];
let emptyFolder: string | undefined;

/** Runs the built CLI to its end. */
export async function midwatch(args: string[], options: CliOptions = {}): Promise<CliResult> {
  const { printed, closed } = await launchCli(args, options);
  const code = await closed;
  return { code, stdout: printed.stdout, stderr: printed.stderr, json: jsonOrUndefined(printed.stdout) };
}

export async function launchCli(args: string[], { env, cwd, stdin }: CliOptions): Promise<RunningCli> {
  const { Child, tethered } = await loadEmbedded();
  const [program, ...rest] = tethered([
    process.execPath,
    join(checkout(__dirname), 'dist/apps/cli/src/main.js'),
    ...args,
  ]);
  // Neither ./.midwatch nor the default data folder of whoever runs the tests may be found.
  emptyFolder ??= tempFolder();
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      KEPT_SETTINGS.includes(name) || !/^(MIDWATCH_|MAIL_|OTEL_|DATABASE_URL$|NATS_URL$|FORCE_COLOR$)/.test(name),
  );
  const spawned = spawn(program, rest, {
    cwd: cwd ?? emptyFolder,
    env: { ...Object.fromEntries(inherited), XDG_DATA_HOME: emptyFolder, ...env },
  });
  const printed = { stdout: '', stderr: '', all: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    spawned[stream].setEncoding('utf8').on('data', (text: string) => {
      printed[stream] += text;
      printed.all += text;
    });
  }
  // A command may end without reading its input.
  spawned.stdin.on('error', () => undefined).end(stdin);
  return { child: new Child(spawned), printed, closed: once(spawned, 'close').then(() => spawned.exitCode) };
}

export function jsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** This file runs from `libs/` under Jest, and from `dist/libs/` in the benchmarks. */
function checkout(dir: string): string {
  return existsSync(join(dir, 'package.json')) ? dir : checkout(dirname(dir));
}
