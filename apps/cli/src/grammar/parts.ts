import { type Command, Option } from 'commander';
import { LIMITS } from '#libs/contracts';
import { DEFAULT_LIMIT } from '../options';
import { wholeNumber } from './values';

/** Adds a command whose help ends with examples, each given without the leading `midwatch`. */
export function define(parent: Command, name: string, description: string, ...examples: string[]): Command {
  return describe(parent.command(name), description, examples);
}

/** Adds the `list` that a group of commands runs when none is named. */
export function defineList(group: Command, description: string): Command {
  group.addOption(limitOption()).hook('preSubcommand', refuseUnknownCommand);
  return describe(group.command('list', { isDefault: true }), description, [`${group.name()} list --limit 10`]);
}

/** Commander would take a mistyped command for an argument of `list`. The word is not repeated: it may be a secret. */
function refuseUnknownCommand(group: Command): void {
  const [word] = group.args;
  const names = group.commands.map((command) => command.name());
  if (word === undefined || word.startsWith('-') || names.includes(word)) return;
  group.error(`error: \`midwatch ${group.name()}\` has no such command. Choose from ${names.join(', ')}.`);
}

function describe(command: Command, description: string, examples: string[]): Command {
  const path = [command.parent?.parent && command.parent.name(), command.name()].filter(Boolean).join(' ');
  const lines = examples.map((example) => `  midwatch ${example}`);
  return command
    .description(description)
    .addHelpText('after', `\n${lines.length > 1 ? 'Examples' : 'Example'}:\n${lines.join('\n')}`)
    .showHelpAfterError(`See \`midwatch ${path} --help\`.`);
}

export function limitOption(): Option {
  const description = `list at most this many (default: ${DEFAULT_LIMIT})`;
  return new Option('--limit <n>', description).argParser(wholeNumber(1, LIMITS.listedItems));
}

type Action = (this: Command) => Promise<void>;

/**
 * Makes actions of a module's functions. It is loaded only when one runs, so that a short command starts quickly.
 * A function gets the command's arguments, and then its options together with its parents'.
 */
export function onDemand<Module>(load: () => Promise<Module>): (name: keyof Module) => Action {
  return (name) =>
    async function () {
      const action = (await load())[name] as (...args: unknown[]) => Promise<void> | void;
      await action(...(this.processedArgs as unknown[]), this.optsWithGlobals());
    };
}
