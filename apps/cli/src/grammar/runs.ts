import type { Command } from 'commander';
import { define, onDemand } from './parts';
import { id, name } from './values';

const runs = onDemand(() => import('../commands/runs'));
const status = onDemand(() => import('../commands/status'));
const runners = onDemand(() => import('../commands/runners'));

export function defineRuns(program: Command): void {
  define(program, 'status', 'show each runner, its last run and its next slot', 'status --json').action(
    status('status'),
  );

  define(program, 'run', 'start a run now', `run ledger-sync --wait --input '{"month": "2027-03"}'`)
    .argument('<runner>', "the runner's name or id", name)
    .option('--wait', 'show its output, and exit 0 only if it succeeded or was skipped')
    .option('--input <json>', 'a JSON value, which the job finds in the file $MIDWATCH_CONTEXT')
    .action(runs('run'));

  define(program, 'cancel', 'stop a run', 'cancel run_5f0c2b7e91d4a3c6e8b01f27')
    .argument('<run>', "the run's id, from `midwatch runs`", id)
    .action(runs('cancel'));

  define(program, 'pause', "stop a runner's schedule", 'pause ledger-sync')
    .argument('<runner>', "the runner's name", name)
    .action(runners('pause'));

  define(program, 'resume', "start a runner's schedule again", 'resume ledger-sync')
    .argument('<runner>', "the runner's name", name)
    .action(runners('resume'));
}
