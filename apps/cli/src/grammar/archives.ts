import type { Command } from 'commander';
import { define, onDemand } from './parts';
import { fileName, name } from './values';

const exporting = onDemand(() => import('../commands/export'));
const importing = onDemand(() => import('../commands/import'));
const erase = onDemand(() => import('../commands/erase'));

export function defineArchives(program: Command): void {
  define(program, 'export', 'write definitions and evidence to an archive, with no secret', 'export history.jsonl.gz')
    .argument('<file>', 'the archive to write', fileName)
    .action(exporting('exportArchive'));
  define(program, 'import', 'bring in an archive, paused, whole or not at all', 'import history.jsonl.gz')
    .argument('<file>', 'an archive from `midwatch export`', fileName)
    .action(importing('importArchive'));
  define(program, 'erase', 'remove a runner or a monitor with all of its history', 'erase ledger-sync --yes')
    .argument('<name>', "the runner's or the monitor's name", name)
    .option('--yes', 'go ahead, though it cannot be undone')
    .action(erase('erase'));
}
