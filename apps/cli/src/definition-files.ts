// What `validate`, `apply`, `backtest` and `up` share: reading the paths, and saying what is wrong in them.
import { ApiError } from '#libs/client';
import type { Fault } from '#libs/contracts';
import { type Loaded, loadPaths } from '#libs/manifest';
import { EXIT, Failure } from './failure';
import type { Options } from './options';
import { note, printJson } from './output/streams';
import { count, oneLine } from './output/text';

export async function loadValid(paths: string[], options: Options): Promise<Loaded> {
  const loaded = await loadPaths(paths);
  if (loaded.faults.length === 0) return loaded;
  notePassedOver(loaded.passedOver);
  throw refuse(loaded.faults, options);
}

/** Passes an error on. If it lists faults that the gateway found, they are printed as those found here are. */
export function refuseFaults(error: unknown, options: Options): never {
  throw error instanceof ApiError && error.problem.errors ? refuse(error.problem.errors, options) : error;
}

export function notePassedOver(files: string[]): void {
  for (const file of files) note(`Passed over ${oneLine(file)}, which is not Midwatch's.`);
}

/** Prints the faults, and gives the error that ends the command. */
function refuse(faults: Fault[], { json }: Options): Failure {
  if (json) printJson({ valid: false, errors: faults });
  for (const { file, line, field, message, fix } of faults) {
    const place = file && line !== null ? `${file}:${line}` : file;
    note(`${oneLine([place, field, message].filter(Boolean).join(': '))}\n  fix: ${fix}`);
  }
  return new Failure(EXIT.invalid, `Found ${count(faults.length, 'fault')}. Nothing has changed.`);
}
