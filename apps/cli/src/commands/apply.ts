import { resolve } from 'node:path';
import type { Client } from '#libs/client';
import type { Applied } from '#libs/contracts';
import type { Loaded } from '#libs/manifest';
import { clientFor } from '../connection';
import { loadValid, notePassedOver, refuseFaults } from '../definition-files';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { note, print, printJson } from '../output/streams';

interface ApplyOptions extends Options {
  dryRun?: boolean;
  prune?: boolean;
  /** Shows no diff of what is new. */
  onlyEdits?: boolean;
}

export async function apply(paths: string[], options: ApplyOptions): Promise<void> {
  const loaded = await loadValid(paths, options);
  await send(await clientFor(options), paths, loaded, options);
}

/** `apply`, for `up`. A new definition's diff is all of it, which would push the warnings off the screen. */
export async function applyTo(client: Client, paths: string[]): Promise<void> {
  await send(client, paths, await loadValid(paths, {}), { onlyEdits: true });
}

async function send(client: Client, paths: string[], loaded: Loaded, options: ApplyOptions): Promise<void> {
  notePassedOver(loaded.passedOver);
  const prune = options.prune ? paths.map((path) => resolve(path)) : undefined;
  const applying = client.apply({ documents: loaded.documents, dry_run: options.dryRun, prune });
  const applied = await withWaitingLine('Applying', applying).catch((error: unknown) => refuseFaults(error, options));

  if (options.json) printJson({ ...applied, passed_over: loaded.passedOver });
  else printChanges(applied, options);
  for (const warning of applied.warnings) note(`warning: ${warning}`);
}

function printChanges({ changes, dry_run }: Applied, { onlyEdits }: ApplyOptions): void {
  const changed = changes.filter((change) => change.action !== 'unchanged');
  for (const { kind, name, action, revision, diff } of changed) {
    const what = kind === 'settings' ? kind : `${kind} ${name}`;
    print(
      `${what}: ${action}${revision === null ? '' : `, ${kind === 'skill' ? 'version' : 'revision'} ${revision}`}`,
      'bold',
    );
    if (onlyEdits && action === 'created') continue;
    for (const line of diff.split('\n').filter(Boolean)) {
      print(`  ${line}`, line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined);
    }
  }
  const tally = `${changed.length} changed, ${changes.length - changed.length} unchanged.`;
  print(dry_run ? `${tally} This was a dry run, so nothing was saved.` : tally);
}
