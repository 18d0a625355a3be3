import type { Command } from 'commander';
import { define, onDemand } from './parts';
import { each, fileName, name, nonEmpty, wholeNumber } from './values';

const backup = onDemand(() => import('../commands/backup'));
const restore = onDemand(() => import('../commands/restore'));
const service = onDemand(() => import('../commands/service'));

export function defineOperations(program: Command): void {
  define(
    program,
    'backup',
    "save the database and the installation's secret, also while it runs",
    'backup nightly.backup',
  )
    .argument('<file>', 'the file to write; an older backup there is replaced', fileName)
    .action(backup('backup'));

  define(program, 'restore', 'fill an empty installation from a backup', 'restore nightly.backup --data /srv/midwatch')
    .argument('<file>', 'a file from `midwatch backup`', fileName)
    .option('--print-secret', "only check the file, and print the installation's secret for MIDWATCH_SECRET")
    .action(restore('restore'));

  const examples = ['service install', 'service install --print --port 8080'];
  const group = define(program, 'service', 'run Midwatch under systemd', ...examples);
  define(group, 'install', 'write a systemd unit that runs `midwatch up`', ...examples)
    .option('--print', 'only show the unit')
    .option('--name <name>', "the unit's name (default: midwatch)", name)
    .option('--dir <dir>', "where to write it (default: systemd's folder for this user)", nonEmpty)
    .option('--force', 'replace a unit that differs')
    .option('--host <host>', 'the address to listen on', nonEmpty)
    .option('--port <n>', 'the port of the API', wholeNumber(1, 65_535))
    .option('--pool <pool>', 'a pool to serve besides `default`; may be repeated', each(name))
    .action(service('install'));
}
