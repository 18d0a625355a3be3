// Commands that people try and Midwatch lacks. The nearest spelling would mislead: for `remove` it is `revive`.
const GUESSES: [string[], string][] = [
  [['start'], '`midwatch up` starts Midwatch, and `midwatch run RUNNER` a run.'],
  [['stop', 'down', 'restart'], 'Stop `midwatch up` with Ctrl-C or SIGTERM, and a run with `midwatch cancel RUN`.'],
  [['list', 'ls', 'ps', 'runners', 'monitors', 'jobs'], '`midwatch status` lists runners and monitors.'],
  [['add', 'create', 'edit', 'reload'], 'Write it in a YAML file, and run `midwatch apply PATH`.'],
  [['remove', 'rm', 'delete'], 'Take it out of its file, and run `midwatch apply PATH --prune`.'],
  [['version'], 'Pass --version.'],
];

/** Gives Commander's message, with advice in place of its suggestion where there is some. */
export function withAdvice(message: string): string {
  const [line, word = ''] = /^error: unknown command '(\w+)'/.exec(message) ?? [];
  const [, advice] = GUESSES.find(([words]) => words.includes(word)) ?? [];
  return advice ? `${line}\n${advice}\n` : message;
}
