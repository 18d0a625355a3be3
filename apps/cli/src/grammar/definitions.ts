import { type Command, Option } from 'commander';
import { LIMITS } from '#libs/contracts';
import { define, onDemand } from './parts';
import { each, nonEmpty, wholeNumber } from './values';

const slots = wholeNumber(1, LIMITS.listedSlots);
const validate = onDemand(() => import('../commands/validate'));
const apply = onDemand(() => import('../commands/apply'));
const backtest = onDemand(() => import('../commands/backtest'));
const init = onDemand(() => import('../commands/init'));
const next = onDemand(() => import('../commands/next'));

export function defineDefinitions(program: Command): void {
  define(program, 'init', 'write starter files, or convert a crontab', 'init runbooks', 'init --crontab /etc/crontab')
    .argument('[dir]', 'the folder; files that are there already are kept', nonEmpty, '.')
    .option('--crontab <file>', 'write a runbook for each of its jobs; - reads stdin', nonEmpty)
    .option('--user <name>', "the crontab is this user's, and its lines name none", nonEmpty)
    .addOption(new Option('--system', 'each line names a user, as in /etc/crontab').conflicts('user'))
    .action(init('init'));

  define(program, 'validate', 'check files, with no server', 'validate midwatch.yaml runbooks/')
    .argument('<paths...>', 'YAML files, or folders of them', each(nonEmpty))
    .action(validate('validate'));

  define(
    program,
    'apply',
    'save what changed, all or nothing, and show the diff',
    'apply .',
    'apply runbooks/ --prune --dry-run',
  )
    .argument('<paths...>', 'YAML files, or folders of them', each(nonEmpty))
    .option('--dry-run', 'show the changes and save nothing')
    .option('--prune', 'remove runners that came from these paths and are no longer there')
    .action(apply('apply'));

  define(
    program,
    'backtest',
    'list the pages that edits would have added, dropped or moved',
    'backtest runbooks/ --since 7d',
  )
    .argument('<paths...>', 'YAML files, or folders of them', each(nonEmpty))
    .option('--since <duration>', 'how far back', '30d')
    .action(backtest('backtest'));

  define(program, 'next', 'list coming slots', 'next "0 9 * * mon-fri" --timezone Europe/Berlin', 'next ledger-sync')
    .argument('<cron|runner>', 'a schedule in quotes, which needs no server, or a runner')
    .option('--timezone <zone>', "the zone of the cron and of --from (default: UTC, or the runner's)")
    .option('--from <time>', 'list slots after this ISO 8601 time (default: now)')
    .option('--count <n>', 'how many', slots, 5)
    .addOption(new Option('--limit <n>', 'the same as --count').argParser(slots).conflicts('count'))
    .showHelpAfterError('A cron goes in quotes. See `midwatch next --help`.')
    .action(next('next'));
}
