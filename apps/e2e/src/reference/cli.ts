import type { Command } from 'commander';
import { builtProgram } from '../surface/build';
import { bullets, code, fenced, prose } from './markdown';

const INTRODUCTION = `This is what \`midwatch --help\` and each command's \`--help\` print. [The command line](../cli.md) says how it finds an
installation, and what \`--json\` gives.`;

export function cliPage(): string[] {
  const program = builtProgram();
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))];
  return [
    '# Commands and options',
    INTRODUCTION,
    'Every command takes these options:',
    parameters(program),
    fenced('text', [epilogue(program)]),
    ...groups.flatMap((group) => [
      `## ${group.replace(/:$/, '')}`,
      ...program.commands.filter((command) => command.helpGroup() === group).flatMap(section),
    ]),
  ];
}

function section(command: Command): string[] {
  const all = [command, ...command.commands];
  const examples = all.flatMap((one) => epilogue(one).match(/(?<=^ {2})\S.*/gm) ?? []);
  return [
    `### ${command.name()}`,
    ...all.flatMap((one) => [`${code(usage(one))}: ${prose(one.description())}.`, parameters(one)]),
    fenced('sh', [...new Set(examples)]),
  ];
}

function usage(command: Command): string {
  const group = command.parent?.parent ? [command.parent.name()] : [];
  return [...group, command.createHelp().subcommandTerm(command).replace(' [options]', '')].join(' ');
}

function parameters(command: Command): string {
  const help = command.createHelp();
  const options = command.options.filter(({ hidden }) => !hidden);
  return bullets([
    ...command.registeredArguments.map((one) => `${code(one.name())}: ${prose(help.argumentDescription(one))}`),
    ...options.map(
      (one) => `${code(one.flags)}${one.mandatory ? ', required' : ''}: ${prose(help.optionDescription(one))}`,
    ),
  ]);
}

/** What a command's help has after commander's own part. */
function epilogue(command: Command): string {
  const written: string[] = [];
  command.configureOutput({ writeOut: (text) => written.push(text), getOutHasColors: () => false }).outputHelp();
  return written.slice(1).join('').trim();
}
