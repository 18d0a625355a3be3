import { DateTime } from 'luxon';
import { NAME } from '#libs/contracts';
import { isTimezone, nextSlot, parseSchedule, type Schedule, ScheduleError } from '#libs/runs';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import { folded } from '../grammar/values';
import type { ListOptions } from '../options';
import { note, printJson } from '../output/streams';
import { printTable } from '../output/table';
import { seconds } from '../output/text';
import { asRunner } from '../subject';

interface NextOptions extends ListOptions {
  timezone?: string;
  from?: string;
  count: number;
}

export async function next(target: string, options: NextOptions): Promise<void> {
  if (options.timezone !== undefined && !isTimezone(options.timezone)) {
    throw new Failure(
      EXIT.usage,
      `"${options.timezone}" is not a time zone. Give an IANA name, such as Europe/Berlin.`,
    );
  }
  // No schedule is a valid name: it has a space or an `@`.
  const { text, timezone } = NAME.test(folded(target))
    ? await scheduleOfRunner(folded(target), options)
    : { text: target, timezone: options.timezone ?? 'UTC' };
  const schedule = parse(text, timezone);
  const zone = options.timezone ?? timezone;

  let after = options.from === undefined ? Date.now() : readTime(options.from, zone);
  const slots = Array.from({ length: options.limit ?? options.count }, () => (after = nextSlot(schedule, after)));

  const utc = (slot: number): string => seconds(new Date(slot).toISOString());
  const local = (slot: number): string =>
    DateTime.fromMillis(slot, { zone, locale: 'en' }).toFormat('ccc yyyy-MM-dd HH:mm:ss ZZ');
  if (options.json) printJson(slots.map(utc));
  else await printTable(slots, { SLOT: utc, [`IN ${zone}`]: local });
}

async function scheduleOfRunner(name: string, options: NextOptions): Promise<{ text: string; timezone: string }> {
  const client = await clientFor(options);
  const { schedule, timezone, state } = await asRunner(client, name, client.runner(name));
  if (schedule === null) {
    throw new Failure(EXIT.failed, `${name} has no schedule. Add \`schedule:\` to its runbook, and apply it.`);
  }
  if (state === 'paused') note(`${name} is paused, so these slots run only after \`midwatch resume ${name}\`.`);
  return { text: schedule, timezone };
}

function parse(text: string, timezone: string): Schedule {
  try {
    return parseSchedule(text, timezone);
  } catch (error) {
    throw error instanceof ScheduleError ? new Failure(EXIT.invalid, `${error.message}\n  fix: ${error.fix}`) : error;
  }
}

function readTime(text: string, zone: string): number {
  const time = DateTime.fromISO(text.trim().replace(' ', 'T'), { zone });
  if (time.isValid && time.year >= 1970 && time.year <= 9000) return time.toMillis();
  throw new Failure(
    EXIT.usage,
    `--from "${text}" is not an ISO 8601 time in the years 1970 to 9000. Give one such as 2027-03-01T09:00.`,
  );
}
