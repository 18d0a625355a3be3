import type { Command } from 'commander';
import { define, defineList, limitOption, onDemand } from './parts';
import { commaList, id, name, wholeNumber } from './values';

const runs = onDemand(() => import('../commands/runs'));
const incidents = onDemand(() => import('../commands/incidents'));
const events = onDemand(() => import('../commands/events'));
const outbox = onDemand(() => import('../commands/outbox'));

export function defineRecords(program: Command): void {
  define(program, 'runs', 'list runs, newest first', 'runs ledger-sync --limit 10')
    .argument('[runner]', "only this runner's", name)
    .addOption(limitOption())
    .action(runs('list'));

  define(program, 'logs', "print a run's output", 'logs run_5f0c2b7e91d4a3c6e8b01f27 --follow')
    .argument('<run>', "the run's id, from `midwatch runs`", id)
    .option('-f, --follow', 'go on until the run ends')
    .action(runs('logs'));

  const group = define(program, 'incidents', 'list, acknowledge or resolve incidents', 'incidents', 'incidents ack ID');
  defineList(group, 'list incidents, newest first, resolved ones too').action(incidents('list'));
  define(group, 'ack', 'say that someone is on it', 'incidents ack ID')
    .argument('<id>', "the incident's id, from `midwatch incidents`", id)
    .action(incidents('acknowledge'));
  define(group, 'resolve', 'say that it is over', 'incidents resolve ID')
    .argument('<id>', "the incident's id, from `midwatch incidents`", id)
    .action(incidents('resolve'));

  define(program, 'events', 'list events, newest first, or follow them', 'events --follow --type "runner.*" --json')
    .option('-f, --follow', 'print each new event, one a line, until Ctrl-C or --limit')
    .option('--type <types>', 'only these types, separated by commas; "runner.*" matches a family', commaList)
    .option('--subject <names>', 'only those about these runners, separated by commas', commaList)
    .option('--after <position>', 'only those after it; 0 is the whole log', wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .addOption(limitOption())
    .action(events('events'));

  define(program, 'outbox', 'show the notices that no channel took, newest first', 'outbox --limit 5')
    .addOption(limitOption())
    .action(outbox('outbox'));
}
