import { Refusal } from '#libs/contracts';
import type { Job } from './lines';
import type { Machine } from './machine';

/** In a system crontab, each line names its user. */
export type Owner = { system: true } | { system: false; user: string | undefined };

const USER_COLUMN = /^([A-Za-z_][\w.@-]*)\s+(\S.*)$/s;
const SHELL_WORDS = ['cd', 'command', 'eval', 'exec', 'if', 'source', 'time', 'until', 'while'];

/** Whose crontab an absolute path holds, if it is one of cron's own places. */
export function ownerByPath(path: string): Owner | undefined {
  if (/\/etc\/crontab$|\/cron\.d\/[^/]+$|\.cron\.d$/.test(path)) return { system: true };
  const user = /\/(?:spool\/cron(?:\/crontabs|\/tabs)?|at\/tabs|etc\/crontabs)\/([^/]+)$/.exec(path)?.[1];
  return user === undefined ? undefined : { system: false, user };
}

/** A wrong guess would run a user's name as a program, or drop a command's first word, so it refuses when in doubt. */
export function ownerByContent(jobs: Job[], machine: Machine): Owner {
  const columns = jobs.flatMap(({ number, rest }) => {
    const split = splitUser(rest);
    return split ? [{ number, ...split }] : [];
  });
  const onEveryLine = columns.length === jobs.length;
  const root = columns.find(({ user }) => user === 'root');
  if (root && onEveryLine) return { system: true };

  const doubtful = onEveryLine ? columns.find(({ user, command }) => mayBeUser(user, command, machine)) : root;
  if (!doubtful) return { system: false, user: machine.user };
  throw new Refusal(
    'invalid',
    `On line ${doubtful.number}, "${doubtful.user}" may be a user or the command. ` +
      'Pass --system if each line names a user, as in /etc/crontab, or else --user NAME.',
  );
}

export function splitUser(rest: string): { user: string; command: string } | undefined {
  const [, user, command] = USER_COLUMN.exec(rest) ?? [];
  return user && command ? { user, command } : undefined;
}

function mayBeUser(word: string, next: string, machine: Machine): boolean {
  if (machine.homeOf(word) !== undefined) return true;
  return /^(\/|(cd|test|\[)\s)/.test(next) && !SHELL_WORDS.includes(word) && !machine.hasProgram(word);
}
