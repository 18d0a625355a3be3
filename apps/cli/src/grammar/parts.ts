import { type Command, InvalidArgumentError } from 'commander';

/** Adds a command whose help ends with examples, each given without the leading `midwatch`. */
export function define(parent: Command, name: string, description: string, ...examples: string[]): Command {
  return describe(parent.command(name), description, examples);
}

export function describe(command: Command, description: string, examples: string[]): Command {
  const path = [command.parent?.parent && command.parent.name(), command.name()].filter(Boolean).join(' ');
  const lines = examples.map((example) => `  midwatch ${example}`);
  return command
    .description(description)
    .addHelpText('after', `\n${lines.length > 1 ? 'Examples' : 'Example'}:\n${lines.join('\n')}`)
    .showHelpAfterError(`See \`midwatch ${path} --help\`.`);
}

/** An unset shell variable must not pass for the current folder or a default. */
export function nonEmpty(text: string): string {
  if (text !== '') return text;
  throw new InvalidArgumentError('It is empty.');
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
