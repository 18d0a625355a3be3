// Walks the whole grammar, so that what holds for today's commands is asked of each new one.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { tempFolder } from '#libs/testing';

const DIST = join(__dirname, '../../../dist');
const { createProgram } = createRequire(join(DIST, 'index.js'))('./apps/cli/src/grammar/program');
const WIDTH = 80;

const below = (command) => command.commands.flatMap((child) => [child, ...below(child)]);
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());
const COMMANDS = below(createProgram()).map((command) => [pathOf(command), command]);

function helpOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text), getOutHelpWidth: () => WIDTH }).outputHelp();
  return help;
}

const examplesOf = (command) =>
  helpOf(command)
    .split(/^Examples?:\n/m)[1]
    ?.match(/midwatch .*/g) ?? [];
const tooWide = (help) => help.split('\n').filter((line) => line.length > WIDTH);

const folder = tempFolder();
writeFileSync(join(folder, 'token.txt'), '');

/** The arguments that a shell makes of a line. */
function wordsOf(line) {
  const script = `midwatch() { printf '%s\\0' "$@"; }; ${line}`;
  return execFileSync('/bin/sh', ['-c', script], { cwd: folder, encoding: 'utf8' }).split('\0').slice(0, -1);
}

/** Parses with the real grammar, and gives the command that would run, or what is said of the mistake. */
function parse(words) {
  const program = createProgram();
  const outcome = { error: '' };
  for (const command of [program, ...below(program)]) {
    command.configureOutput({ writeErr: (text) => (outcome.error += text) });
    if (command.commands.length === 0) command.action(() => (outcome.runs = pathOf(command)));
  }
  try {
    program.parse(words, { from: 'user' });
  } catch (error) {
    if (error.exitCode === undefined) throw error;
  }
  return outcome;
}

it('lists every command in a help that fits a terminal', () => {
  const program = createProgram();
  const help = helpOf(program);
  expect(program.commands.length).toBeGreaterThan(30);
  for (const command of program.commands) expect(help).toContain(`\n  ${command.name()} `);
  expect(tooWide(help)).toEqual([]);
});

describe.each(COMMANDS)('%s', (path, command) => {
  it('describes itself, its arguments and its options, within a terminal', () => {
    for (const { description } of [...command.registeredArguments, ...command.options])
      expect(description).not.toBe('');
    expect(command.description()).not.toBe('');
    expect(tooWide(helpOf(command))).toEqual([]);
  });

  it('has examples, each of which would run it', () => {
    expect(examplesOf(command)).not.toEqual([]);
    for (const example of examplesOf(command))
      expect(parse(wordsOf(example))).toEqual({ error: '', runs: expect.stringMatching(`^${path}( |$)`) });
  });

  it('takes --data and --json, and points to its help after a mistake', () => {
    const words = wordsOf(examplesOf(command)[0]);
    const { runs, error } = parse([...words, '--data', 'dir', '--json']);
    expect(error).toBe('');
    expect(parse([...words, '--no-such-flag'])).toEqual({ error: expect.stringContaining(`\`${runs} --help\``) });
  });
});

it.each(COMMANDS.filter(([, { commands }]) => commands.length > 0))('%s refuses a command that it lacks', (path) => {
  const { error } = parse([...path.split(' ').slice(1), 'nonsense']);
  expect(error).toMatch(/unknown command|no such command/);
  expect(error).toContain(`\`${path} --help\``);
});

it('has each command and flag that a message sends people to', () => {
  const ignore = ['apps/{bench,e2e}/**', 'libs/testing/**', 'libs/*/test/**'];
  const advice = globSync('{apps,libs}/**/*.js', { cwd: DIST, ignore }).flatMap(
    (file) => readFileSync(join(DIST, file), 'utf8').match(/(?<=`)midwatch [a-z][^`\n]*/g) ?? [],
  );
  expect(advice.length).toBeGreaterThan(50);
  const unknown = advice.filter((line) => {
    const [, command] = COMMANDS.findLast(([path]) => new RegExp(`^${path}(?![\\w-])`).test(line)) ?? [];
    if (!command) return true;
    const options = [command, command.parent, command.parent.parent].flatMap((each) => each?.options ?? []);
    const flags = ['--help', ...options.map(({ long }) => long)];
    return !(line.match(/--[a-z-]+/g) ?? []).every((flag) => flags.includes(flag));
  });
  expect(unknown).toEqual([]);
});
