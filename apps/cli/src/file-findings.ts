// Whether the files that were applied have been edited since. Midwatch runs what was saved, and does not watch them.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ApiError, type Client } from '#libs/client';
import type { Change, Finding } from '#libs/contracts';
import { loadPaths } from '#libs/manifest';

const LISTED = 5;

export async function fileFindings(client: Client): Promise<Finding[]> {
  const files = await appliedFiles(client);
  if (files.length === 0) return [];
  const { documents, faults } = await loadPaths(files);
  if (faults[0]) {
    const { file, line, message, fix } = faults[0];
    return [warning(`${[file, line].filter(Boolean).join(':')} could not be applied now: ${message}`, fix)];
  }
  const fix = 'Run `midwatch apply` on them. With --dry-run it only shows the difference.';
  try {
    const { changes } = await client.apply({ documents, dry_run: true });
    const names = changes.filter(isEdit).map(({ kind, name }) => (kind === 'settings' ? 'the settings' : name));
    if (names.length === 0) return [{ check: 'files', level: 'ok', detail: 'What they say is what was applied.' }];
    const more = names.length > LISTED ? ` and ${names.length - LISTED} more` : '';
    return [warning(`The files of ${names.slice(0, LISTED).join(', ')}${more} differ from what was applied.`, fix)];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return [warning(`They could not be applied as they are now: ${error.problem.detail}`, fix)];
  }
}

/** The settings do not say which file they came from, so the customary one stands in, if there is only one. */
async function appliedFiles(client: Client): Promise<string[]> {
  const { runners, monitors } = await client.status();
  const files = [...new Set([...runners, ...monitors].flatMap(({ file }) => file ?? []))].filter(existsSync);
  const settings = [...new Set(files.map((file) => join(dirname(file), 'midwatch.yaml')))].filter(existsSync);
  return [...new Set([...files, ...(settings.length === 1 ? settings : [])])];
}

/** A setting that these files lack may have come from another. */
function isEdit({ kind, action, diff }: Change): boolean {
  return kind === 'settings' ? /^\+/m.test(diff) : action !== 'unchanged';
}

function warning(detail: string, fix: string): Finding {
  return { check: 'files', level: 'warning', detail, fix };
}
