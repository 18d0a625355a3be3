import type { Command } from 'commander';
import { define, defineList, limitOption, onDemand } from './parts';
import { commaList, id, name, nonEmpty, wholeNumber, instant } from './values';

const INCIDENT = 'ledger-sync.tool.1';
const logs = onDemand(() => import('../commands/logs'));
const runs = onDemand(() => import('../commands/runs'));
const incidents = onDemand(() => import('../commands/incidents'));
const entries = onDemand(() => import('../commands/entries'));
const why = onDemand(() => import('../commands/why'));
const deadLetters = onDemand(() => import('../commands/dead-letters'));
const digest = onDemand(() => import('../commands/digest'));
const events = onDemand(() => import('../commands/events'));
const outbox = onDemand(() => import('../commands/outbox'));

export function defineRecords(program: Command): void {
  define(program, 'runs', 'list runs, newest first', 'runs ledger-sync --limit 10')
    .argument('[runner]', "only this runner's", name)
    .addOption(limitOption())
    .action(runs('list'));

  define(program, 'logs', "print a run's output", 'logs ledger-sync', 'logs run_5f0c2b7e91d4a3c6e8b01f27 --follow')
    .argument('<run>', "the run's id; or a runner, for its newest run", id)
    .option('-f, --follow', 'go on until the run ends')
    .action(logs('logs'));

  defineIncidents(program);
  defineDeadLetters(program);

  define(program, 'events', 'list events, newest first, or follow them', 'events --follow --type "runner.*" --json')
    .option('-f, --follow', 'print each new event, one a line, until Ctrl-C or --limit')
    .option('--type <types>', 'only these types, separated by commas; "runner.*" matches a family', commaList)
    .option('--subject <names>', 'only those about these runners, separated by commas', commaList)
    .option('--after <position>', 'only those after it; 0 is the whole log', wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .option('--since <time>', 'only those from this time on, such as 2027-03-01T12:00Z', instant)
    .addOption(limitOption())
    .action(events('events'));

  define(program, 'outbox', 'show the notices that no channel took, newest first', 'outbox --limit 5')
    .addOption(limitOption())
    .action(outbox('outbox'));

  define(program, 'digest', 'print the weekly review as it stands now', 'digest --send')
    .option('--send', 'send it too, to digest_channel or the owner')
    .action(digest('digest'));
}

function defineIncidents(program: Command): void {
  const group = define(
    program,
    'incidents',
    'list, acknowledge, resolve or document incidents',
    'incidents',
    `incidents ack ${INCIDENT}`,
  );
  defineList(group, 'list incidents, newest first, resolved ones too').action(incidents('list'));
  define(group, 'ack', 'say that someone is on it', `incidents ack ${INCIDENT}`)
    .argument('<id>', "the incident's id, from `midwatch incidents`", id)
    .action(incidents('acknowledge'));
  define(group, 'resolve', 'say that it is over', `incidents resolve ${INCIDENT}`)
    .argument('<id>', "the incident's id, from `midwatch incidents`", id)
    .action(incidents('resolve'));
  define(group, 'entries', 'list the runbook entries that pages started, newest first', 'incidents entries --todo')
    .option('--todo', 'only those that lack a fix or a prevention')
    .option('--markdown', 'print them as a Markdown document')
    .action(entries('list'));
  const examples = [
    `incidents document ${INCIDENT} --fix "Renewed the token"`,
    `incidents document ${INCIDENT} --prevention "Set its expiry"`,
  ];
  define(group, 'document', "complete an incident's runbook entry", ...examples)
    .argument('<id>', "the incident's id, from `midwatch incidents entries`", id)
    .option('--fix <text>', 'what mended it', nonEmpty)
    .option('--prevention <text>', 'what keeps it from happening again', nonEmpty)
    .action(entries('document'));

  define(program, 'why', 'show the evidence and the rule behind an incident', `why ${INCIDENT}`, 'why ledger-sync')
    .argument('<incident>', "the incident's id; or a runner or a monitor, for its newest incident", id)
    .action(why('why'));
}

function defineDeadLetters(program: Command): void {
  const group = define(
    program,
    'dead-letters',
    'list, retry or discard dead letters',
    'dead-letters',
    'dead-letters retry ID',
  );
  defineList(group, 'list the open dead letters, oldest first').action(deadLetters('list'));
  define(group, 'retry', 'drain one now, even if it is parked', 'dead-letters retry ID')
    .argument('<id>', "the dead letter's id, from `midwatch dead-letters`", id)
    .action(deadLetters('retry'));
  define(group, 'discard', 'give one up', 'dead-letters discard ID')
    .argument('<id>', "the dead letter's id, from `midwatch dead-letters`", id)
    .action(deadLetters('discard'));
}
