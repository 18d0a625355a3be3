// Each built-in in BUILTIN_LABELS has a folder here, with - for the _ in its name: `keys.ts` exports `keys`, and `run.ts`
// exports `run`. Each file is loaded when it is first needed.
import { createRequire } from 'node:module';
import type { Builtin } from '#libs/contracts';
import type { Kind } from '#libs/file-keys';
import type { Job, Outcome } from './job';

/** `noop` has neither keys nor code. */
type WithFolder = Exclude<Builtin, 'noop'>;

interface Folder {
  keys: { keys: Kind };
  run: { run: (job: Job<unknown>) => Promise<Outcome> };
}

function load<File extends keyof Folder>(builtin: WithFolder, file: File): Folder[File] {
  return createRequire(__filename)(`./${builtin.replaceAll('_', '-')}/${file}`) as Folder[File];
}

/** The keys under `with`. */
export function builtinKeys(builtin: WithFolder): Kind {
  return load(builtin, 'keys').keys;
}

/** The job's settings are those that `apply` checked for this built-in. */
export function runBuiltin(builtin: WithFolder, job: Job<unknown>): Promise<Outcome> {
  return load(builtin, 'run').run(job);
}
