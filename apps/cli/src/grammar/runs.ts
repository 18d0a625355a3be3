import { type Command, Option } from 'commander';
import { define, onDemand } from './parts';
import { id, name, nonEmpty } from './values';

const run = onDemand(() => import('../commands/run'));
const status = onDemand(() => import('../commands/status'));
const switches = onDemand(() => import('../commands/switches'));
const check = onDemand(() => import('../commands/check'));

export function defineRuns(program: Command): void {
  define(program, 'status', 'show the state of each runner and monitor', 'status', 'status --json').action(
    status('status'),
  );

  define(program, 'run', 'start a run now', 'run ledger-sync', `run ledger-sync --wait --input '{"month": "2027-03"}'`)
    .argument('<runner>', "the runner's name or id", name)
    .option('--wait', 'show its output, and exit 0 only if it succeeded or was skipped; 10 to 16 if refused')
    .option('--dry-run', 'run it with MIDWATCH_DRY_RUN=1, and commit no key or incident')
    .option('--force', 'run it even if its idempotency key has succeeded already')
    .option('--input <json>', 'a JSON value, which the job finds in the file $MIDWATCH_CONTEXT')
    .action(run('run'));

  define(program, 'cancel', 'stop a run', 'cancel run_5f0c2b7e91d4a3c6e8b01f27')
    .argument('<run>', "the run's id, from `midwatch runs`", id)
    .action(run('cancel'));

  define(program, 'check', "check a runner's health or a monitor's target now", 'check ledger-sync')
    .argument('<name>', 'a runner or a monitor', name)
    .action(check('check'));

  defineSwitches(program);
}

function defineSwitches(program: Command): void {
  define(program, 'pause', "stop a runner's schedule or a monitor's checks", 'pause ledger-sync')
    .argument('<name>', 'a runner or a monitor', name)
    .action(switches('pause'));

  define(program, 'resume', 'undo a pause', 'resume ledger-sync')
    .argument('<name>', 'a runner or a monitor', name)
    .action(switches('resume'));

  define(program, 'kill', "stop a runner's runs, and refuse new ones", 'kill ledger-sync --reason "wrong totals"')
    .argument('<runner>', "the runner's name", name)
    .option('--reason <text>', 'why, for whoever is paged', nonEmpty)
    .action(switches('kill'));

  define(program, 'revive', 'undo a kill', 'revive ledger-sync')
    .argument('<runner>', "the runner's name", name)
    .action(switches('revive'));

  define(program, 'unfreeze', 'let a runner run again after a state error', 'unfreeze ledger-sync')
    .argument('<runner>', "the runner's name", name)
    .action(switches('unfreeze'));

  define(
    program,
    'silence',
    "hold a runner's or a monitor's pages",
    'silence ledger-sync --for 2h',
    'silence ledger-sync --end',
  )
    .argument('<name>', 'a runner or a monitor', name)
    .option('--for <duration>', 'how long, such as 90s, 2h or 7d')
    .addOption(new Option('--end', 'end the silence now').conflicts('for'))
    .action(switches('silence'));
}
