import { Command, InvalidArgumentError } from 'commander';

interface Options {
  rounds?: number;
  /** The usual history, in runs. */
  history: number;
  chart?: string;
}

function wholeFrom(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least}.`);
    return Number(text);
  };
}

export const program = new Command('npm run bench --')
  .argument('[measure...]', 'default: all')
  .option('--rounds <n>', 'default: 3, and 1 of a long measure', wholeFrom(1))
  .option('--history <runs>', 'the usual size of the history', wholeFrom(100), 100_000)
  .option('--chart <file>', 'draw the goals as SVG')
  .parse();

export const OPTIONS = program.opts<Options>();
