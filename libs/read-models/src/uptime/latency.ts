import {
  NO_IDS,
  type Latency,
  type LatencyHour,
  type LatencySums as Sums,
  type LoggedEvent,
  type UptimePeriod,
} from '#libs/contracts';
import { attemptsByMonitor, millisOf } from '#libs/monitors';
import type { Projection } from '../projection';

const HOUR_MS = 3_600_000;
const STEP_MS = 300_000;
/** Rows are a ring: an hour overwrites the one 90 days before it, so the table stops growing. */
const RING_HOURS = 90 * 24;

const PERIODS: Record<UptimePeriod, { hours: number; stepMs: number }> = {
  '24h': { hours: 24, stepMs: STEP_MS },
  '30d': { hours: 30 * 24, stepMs: 2 * HOUR_MS },
  '90d': { hours: RING_HOURS, stepMs: 6 * HOUR_MS },
};

function added(a: Sums | undefined, b: Sums): Sums {
  return a ? [a[0] + b[0], a[1] + b[1], a[2] + b[2], Math.max(a[3], b[3])] : b;
}

/** The hour leads, so that the rows being written are neighbours in the index. */
const prefixOf = (hour: number): string => `${hour % RING_HOURS}/`;

/** The number of an event's step since the epoch. Every monitor in a batch asks for it. */
const stepOf = ({ time }: LoggedEvent): number => Math.floor(millisOf(time) / STEP_MS);
const hourOf = (event: LoggedEvent): number => Math.floor((stepOf(event) * STEP_MS) / HOUR_MS);

function idsOf(event: LoggedEvent): readonly string[] {
  if (event.type === 'monitor.rolled_up')
    return event.data.hours.map(({ hour }) => prefixOf(hour) + event.data.monitor);
  if (event.type !== 'attempts.recorded') return NO_IDS;
  const prefix = prefixOf(hourOf(event));
  return Array.from(attemptsByMonitor(event).keys(), (monitor) => prefix + monitor);
}

/** What one batch adds to a monitor's hour. */
export function withBatch(
  row: LatencyHour | null,
  event: LoggedEvent<'attempts.recorded'>,
  monitor: string,
): LatencyHour {
  const hour = hourOf(event);
  const step = stepOf(event) % (HOUR_MS / STEP_MS);
  const steps = row?.hour === hour ? { ...row.steps } : {};
  for (const { passed, duration_ms } of attemptsByMonitor(event).get(monitor) ?? []) {
    steps[step] = added(steps[step], passed ? [1, 0, duration_ms, duration_ms] : [0, 1, 0, 0]);
  }
  return { hour, steps };
}

function evolve(row: LatencyHour | null, event: LoggedEvent, id: string): LatencyHour | null {
  if (event.type === 'attempts.recorded') return withBatch(row, event, id.slice(id.indexOf('/') + 1));
  // A rollup is the whole hour, so it changes nothing in a row that the attempts themselves have filled.
  const hours = event.type === 'monitor.rolled_up' ? event.data.hours : [];
  const rolled = hours.find(({ hour }) => id.startsWith(prefixOf(hour)));
  return rolled && rolled.hour >= (row?.hour ?? 0) ? rolled : row;
}

/** One small row for each monitor and hour, by the attempts' arrival. */
export const latency: Projection<LatencyHour> = {
  name: 'latency',
  initial: null,
  inBlocksOf: 'attempts.recorded',
  idsOf,
  anonymous: true,
  evolve,
};

/** The rows that a chart reads, oldest first. */
export function latencyIds(monitor: string, period: UptimePeriod, now: number): string[] {
  const { hours } = PERIODS[period];
  return Array.from({ length: hours }, (_, place) => prefixOf(Math.floor(now / HOUR_MS) - hours + 1 + place) + monitor);
}

export function chartOf(rows: LatencyHour[], period: UptimePeriod, now: number): Latency {
  const { hours, stepMs } = PERIODS[period];
  const sums = new Map<number, Sums>();
  for (const { hour, steps } of rows) {
    if (hour <= Math.floor(now / HOUR_MS) - hours) continue;
    for (const [step, more] of Object.entries(steps)) {
      const at = Math.floor((hour * HOUR_MS + Number(step) * STEP_MS) / stepMs) * stepMs;
      sums.set(at, added(sums.get(at), more));
    }
  }
  const points = [...sums]
    .sort(([a], [b]) => a - b)
    .map(([at, [passed, failed, totalMs, maxMs]]) => ({
      at: new Date(at).toISOString(),
      passed,
      failed,
      mean_ms: passed > 0 ? Math.round((totalMs / passed) * 10) / 10 : null,
      max_ms: passed > 0 ? maxMs : null,
    }));
  return { period, step_seconds: stepMs / 1000, points };
}
