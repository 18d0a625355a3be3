import type { Command } from 'commander';
import { define, defineList, limitOption, onDemand } from './parts';
import { folded, id, name } from './values';

const outputs = onDemand(() => import('../commands/outputs'));
const collections = onDemand(() => import('../commands/collections'));
const transcript = onDemand(() => import('../commands/transcript'));

export function defineWork(program: Command): void {
  const examples = ['outputs list --status held', 'outputs approve ID'];
  const group = define(program, 'outputs', 'list, read, approve or reject what runs staged', ...examples);
  defineList(group, 'list outputs, newest first')
    .option('--status <status>', 'only these, such as held', folded)
    .option('--target <target>', 'only those for this target, such as work_item', folded)
    .option('--runner <runner>', "only this runner's", name)
    .action(outputs('list'));
  const actions = {
    show: 'print one in full',
    approve: 'apply a held one',
    reject: 'drop a held one',
    retry: 'send again one whose outside write failed or is uncertain',
  } as const;
  for (const action of ['show', 'approve', 'reject', 'retry'] as const) {
    define(group, action, actions[action], `outputs ${action} ID`)
      .argument('<id>', "the output's id, from `midwatch outputs`", id)
      .action(outputs(action));
  }

  define(program, 'transcript', "print a skill's model and tool calls", 'transcript run_5f0c2b7e91d4a3c6e8b01f27')
    .argument('<run>', "the run's id; or a runner, for its newest run", id)
    .action(transcript('transcript'));

  define(program, 'collections', "list what `sync` has filled, or one collection's items", 'collections invoices')
    .argument('[collection]', "the collection's name", name)
    .addOption(limitOption())
    .action(collections('collections'));
}
