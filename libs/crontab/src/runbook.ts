import { basename, isAbsolute } from 'node:path';
import { Refusal, VARIABLE_NAME } from '#libs/contracts';
import { referencesIn } from '#libs/secrets';
import { exporting, feeding, splitInput } from './command';
import type { Job } from './lines';
import type { Machine } from './machine';

const CRON_DEFAULTS = { SHELL: '/bin/sh', PATH: '/usr/bin:/bin' };
const BOURNE_SHELL = /^(a|ba|da|k|mk|z)?sh$/;
const IN_BACKGROUND = /(?<![&>|\\])&\s*$|\b(nohup|setsid|disown)\b/;

interface Draft {
  /** The runbook, less its name. */
  keys: Record<string, unknown>;
  /** Where it differs from cron, or may surprise. */
  notes: string[];
}

/** The runbook that runs a job as cron would. */
export function draftRunbook(job: Job, user: string | undefined, written: string, machine: Machine): Draft {
  const { command, input } = splitInput(written);
  const home = job.variables.get('HOME') ?? (user && machine.homeOf(user));
  const cwd = home && isAbsolute(home) && machine.hasFolder(home) ? home : '/';
  const variables = Object.entries({
    ...CRON_DEFAULTS,
    ...Object.fromEntries(job.variables),
    ...(user && { LOGNAME: user }),
  }).filter(([name]) => VARIABLE_NAME.test(name));
  const shell = job.variables.get('SHELL') ?? CRON_DEFAULTS.SHELL;

  // Cron expands nothing in a value, while in `env` a `${NAME}` would be looked up as a secret.
  const literal = variables.filter(([, value]) => referencesIn(value).length > 0);
  const prelude = [...literal.map(([name, value]) => exporting(name, value)), ...(input ? [feeding(input)] : [])];
  if (prelude.length > 0 && !BOURNE_SHELL.test(basename(shell))) {
    throw new Refusal('invalid', `Its "%" or "\${…}" cannot be written for ${shell}. Move the command into a script.`);
  }

  const keys = {
    title: job.title,
    entrypoint: [...prelude, command].join('\n'),
    schedule: job.schedule,
    timezone: job.variables.get('CRON_TZ') || machine.timezone,
    user,
    shell,
    cwd,
    env: Object.fromEntries(variables.filter((variable) => !literal.includes(variable))),
    max_runtime_seconds: '366d',
    overlap: 'allow',
    catch_up: 'none',
  };
  const notes = [
    user && machine.homeOf(user) === undefined && `This machine has no user ${user}. Its executor will need one.`,
    cwd !== home && `No home folder of ${user ?? 'its user'} was found, so cwd is /. Set cwd if that matters.`,
    input && `Line ${job.number}: as under cron, what follows its first bare % is standard input, not command.`,
    IN_BACKGROUND.test(command) && `Line ${job.number}: what it leaves in the background is killed when it ends.`,
    ...[...job.variables].map(([name, value]) => noteOnVariable(name, value)),
  ];
  return { keys, notes: notes.filter((note): note is string => Boolean(note)) };
}

function noteOnVariable(name: string, value: string): string | undefined {
  if (!VARIABLE_NAME.test(name)) return `${name} is not a variable's name, and was left out.`;
  if (name === 'MAILTO' && value) {
    return `MAILTO=${value}: output is kept, not mailed. For pages by mail, set owner_email in midwatch.yaml.`;
  }
  if (name === 'RANDOM_DELAY') return 'RANDOM_DELAY has no effect: a run starts on time.';
  if (name === 'TZ') return 'TZ is passed to the commands. The zone of a schedule is its timezone key.';
  if (name === 'PATH' && /[$~]/.test(value)) return 'As under cron, neither $ nor ~ is expanded in PATH.';
  return undefined;
}
