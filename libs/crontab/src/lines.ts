import { cut, LIMITS, Refusal } from '#libs/contracts';

const TITLE_CHARS = 200;
const VARIABLE = /^(["']?)([^\s="'*@\d][^\s="']*)\1\s*=(.*)$/s;
const JOB = /^(@\S+|(?:\S+\s+){4}\S+)\s+(.+)$/s;
/** A job that is commented out, or the legend of the columns. Neither describes the job below it. */
const NO_TITLE = /^(?:@[a-z]+\s|(?:[\d*][\d*,/-]*\s+){3}\S+\s+\S+\s|m\s+h\s+dom\b|\w+=)/i;

export interface Line {
  number: number;
  text: string;
}

export interface Job extends Line {
  schedule: string;
  /** What follows the schedule: the command, perhaps after a user. */
  rest: string;
  title?: string;
  /** As the lines above it have set them. */
  variables: ReadonlyMap<string, string>;
}

/** Sorts a crontab's lines. */
export function readLines(crontab: string): { jobs: Job[]; unreadable: Line[] } {
  const lines = crontab.split(/\r\n?|\n/).map((text) => text.trimStart());
  if (lines.filter((text) => /^[^#]/.test(text)).length > LIMITS.crontabEntries) {
    throw new Refusal('invalid', `The crontab has more than ${LIMITS.crontabEntries} jobs and variables. Split it.`);
  }

  const jobs: Job[] = [];
  const unreadable: Line[] = [];
  const variables = new Map<string, string>();
  let comments: string[] = [];
  for (const [index, whole] of lines.entries()) {
    // A blank after a backslash is part of the command.
    const text = whole.slice(0, whole.trimEnd().length + (whole.trimEnd().endsWith('\\') ? 1 : 0));
    if (text.startsWith('#')) {
      const comment = text.replace(/^[#\s]+/, '');
      if (NO_TITLE.test(comment)) comments = [];
      else if (/[\p{L}\p{N}]/u.test(comment)) comments.push(comment);
      continue;
    }
    const [, , name, value = ''] = VARIABLE.exec(text) ?? [];
    const [, schedule, rest] = JOB.exec(text) ?? [];
    const line = { number: index + 1, text };
    if (name) variables.set(name, unquoted(value.trim()));
    else if (schedule && rest) {
      const job = { schedule: schedule.replace(/\s+/g, ' '), rest, title: titleOf(comments) };
      jobs.push({ ...line, ...job, variables: new Map(variables) });
    } else if (text) unreadable.push(line);
    if (!name) comments = [];
    if (variables.size > LIMITS.crontabVariables) {
      throw new Refusal('invalid', `The crontab sets more than ${LIMITS.crontabVariables} variables. Split it.`);
    }
  }
  return { jobs, unreadable };
}

export function onOneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

function unquoted(value: string): string {
  return /^(["'])(.*)\1$/s.exec(value)?.[2] ?? value;
}

function titleOf(comments: string[]): string | undefined {
  return cut(onOneLine(comments.join(' ')), TITLE_CHARS) || undefined;
}
