// What makes a page wait: a silence, a maintenance window or quiet hours.
import { DateTime } from 'luxon';
import {
  NO_IDS,
  type Incident,
  type MaintenanceWindow,
  type NewEvent,
  type Read,
  type StreamKind,
  type Weekday,
} from '#libs/contracts';
import { requireMonitor } from '#libs/monitors';
import { readRunner, readSettings } from '#libs/runs';

const WEEKDAYS: Weekday[] = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

const SILENCE_TYPES = new Set(['runner.silenced', 'runner.removed', 'monitor.silenced', 'monitor.removed']);

export const QUIET_HOURS = 'quiet hours';

export interface Hold {
  by: string;
  until: string;
}

/** When a runner's or a monitor's silence ends. */
export const silenceStream: StreamKind<string | null> = {
  name: 'silence',
  initial: null,
  idsOf: (event) => (SILENCE_TYPES.has(event.type) ? [event.subject] : NO_IDS),
  evolve: (_, event) =>
    event.type === 'runner.silenced' || event.type === 'monitor.silenced' ? event.data.until : null,
};

interface SilenceRunner {
  runner: string;
  seconds: number;
  by: string;
}

export function silenceRunner(read: Read, { runner, seconds, by }: SilenceRunner, now: Date): NewEvent[] {
  readRunner(read, runner);
  return [{ type: 'runner.silenced', subject: runner, data: { runner, until: after(seconds, now), by } }];
}

interface SilenceMonitor extends Omit<SilenceRunner, 'runner'> {
  monitor: string;
}

export function silenceMonitor(read: Read, { monitor, seconds, by }: SilenceMonitor, now: Date): NewEvent[] {
  requireMonitor(read, monitor);
  return [{ type: 'monitor.silenced', subject: monitor, data: { monitor, until: after(seconds, now), by } }];
}

function after(seconds: number, now: Date): string | null {
  return seconds > 0 ? new Date(now.getTime() + seconds * 1000).toISOString() : null;
}

/** One thing that holds an incident's page now. Another may follow it. */
export function holdOn(read: Read, { subject, class: incidentClass }: Incident, now: Date): Hold | undefined {
  const silence = read(silenceStream, subject);
  if (silence !== null && Date.parse(silence) > now.getTime()) return { by: 'a silence', until: silence };
  const { maintenance = [], quiet_hours } = readSettings(read);
  for (const window of maintenance) {
    const until = (window.runners?.includes(subject) ?? true) && endOf(window, now);
    if (until) return { by: 'a maintenance window', until };
  }
  const until = incidentClass !== 'state' && quiet_hours && endOf(quiet_hours, now);
  return until ? { by: QUIET_HOURS, until } : undefined;
}

/** The end of the stretch that `now` is in, if it is in one. */
function endOf({ from, to, timezone, days }: MaintenanceWindow, now: Date): string | undefined {
  const today = DateTime.fromJSDate(now, { zone: timezone });
  const at = (day: DateTime, time: string): Date =>
    DateTime.fromISO(`${day.toISODate()}T${time}`, { zone: timezone }).toJSDate();
  for (const day of [today, today.minus({ days: 1 })]) {
    if (days && !days.includes(WEEKDAYS[day.weekday - 1] as Weekday)) continue;
    const end = at(to > from ? day : day.plus({ days: 1 }), to);
    if (at(day, from) <= now && now < end) return end.toISOString();
  }
  return undefined;
}
