import { resolve } from 'node:path';
import { ApiError, type Client } from '#libs/client';
import type { Applied, Fault } from '#libs/contracts';
import { type Loaded, loadPaths } from '#libs/manifest';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { note, print, printJson, printResult } from '../output/streams';
import { count, oneLine } from '../output/text';

interface ApplyOptions extends Options {
  dryRun?: boolean;
  prune?: boolean;
}

export async function validate(paths: string[], options: Options): Promise<void> {
  const { runners, monitors, hasSettings, passedOver } = await loadValid(paths, options);
  notePassedOver(passedOver);
  printResult(
    options,
    { valid: true, errors: [], runners, monitors, settings: hasSettings, passed_over: passedOver },
    `Valid: ${count(runners.length, 'runner')}${monitors.length > 0 ? `, ${count(monitors.length, 'monitor')}` : ''}${hasSettings ? ' and the settings' : ''}.`,
  );
}

export async function apply(paths: string[], options: ApplyOptions): Promise<void> {
  const loaded = await loadValid(paths, options);
  await send(await clientFor(options), paths, loaded, options);
}

/** `apply`, for an installation that is at hand already. */
export async function applyTo(client: Client, paths: string[]): Promise<void> {
  await send(client, paths, await loadValid(paths, {}), {});
}

export async function loadValid(paths: string[], options: Options): Promise<Loaded> {
  const loaded = await loadPaths(paths);
  if (loaded.faults.length === 0) return loaded;
  notePassedOver(loaded.passedOver);
  throw refuse(loaded.faults, options);
}

async function send(client: Client, paths: string[], loaded: Loaded, options: ApplyOptions): Promise<void> {
  notePassedOver(loaded.passedOver);
  const prune = options.prune ? paths.map((path) => resolve(path)) : undefined;
  const applied = await client
    .apply({ documents: loaded.documents, dry_run: options.dryRun, prune })
    .catch((error: unknown) => {
      throw error instanceof ApiError && error.problem.errors ? refuse(error.problem.errors, options) : error;
    });

  if (options.json) printJson({ ...applied, passed_over: loaded.passedOver });
  else printChanges(applied);
  for (const warning of applied.warnings) note(`warning: ${warning}`);
}

function printChanges({ changes, dry_run }: Applied): void {
  const changed = changes.filter((change) => change.action !== 'unchanged');
  for (const { kind, name, action, revision, diff } of changed) {
    const what = kind === 'settings' ? kind : `${kind} ${name}`;
    print(
      `${what}: ${action}${revision === null ? '' : `, ${kind === 'skill' ? 'version' : 'revision'} ${revision}`}`,
      'bold',
    );
    for (const line of diff.split('\n').filter(Boolean)) {
      print(`  ${line}`, line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined);
    }
  }
  const tally = `${changed.length} changed, ${changes.length - changed.length} unchanged.`;
  print(dry_run ? `${tally} This was a dry run, so nothing was saved.` : tally);
}

export function notePassedOver(files: string[]): void {
  for (const file of files) note(`Passed over ${oneLine(file)}, which is not Midwatch's.`);
}

/** Prints the faults, and gives the error that ends the command. */
export function refuse(faults: Fault[], { json }: Options): Failure {
  if (json) printJson({ valid: false, errors: faults });
  for (const { file, line, field, message, fix } of faults) {
    const place = file && line !== null ? `${file}:${line}` : file;
    note(`${oneLine([place, field, message].filter(Boolean).join(': '))}\n  fix: ${fix}`);
  }
  return new Failure(EXIT.invalid, `Found ${count(faults.length, 'fault')}. Nothing has changed.`);
}
