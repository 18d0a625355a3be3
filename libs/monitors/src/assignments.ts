import {
  INSTALLATION,
  NO_IDS,
  checkOf,
  type Assignment,
  type ManualCheck,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { changedMonitor, type MonitorFile } from './file';
import { millis } from './rules';

interface Desk {
  /** It moves whenever an assignment may have. With the time in it, a restored database repeats none. */
  edition: string;
  checks: (ManualCheck & { prober: string; until: string })[];
}

/** All that a poll must read to know whether there is anything new. */
export const deskStream: StreamKind<Desk> = {
  name: 'desk',
  initial: { edition: '0', checks: [] },
  idsOf: (event) =>
    event.type === 'monitor.check_requested' || event.type === 'monitor.checked' || changedMonitor(event).length > 0
      ? [INSTALLATION]
      : NO_IDS,
  evolve({ edition, checks: all }, event) {
    const checks = all.filter(({ until }) => until >= event.time);
    if (event.type === 'monitor.check_requested') {
      const { check_id, monitor, until, probes } = event.data;
      return { edition, checks: [...checks, ...probes.map((probe) => ({ check_id, monitor, until, ...probe }))] };
    }
    if (event.type !== 'monitor.checked') return { edition: `${parseInt(edition) + 1}@${event.time}`, checks };
    const { check_id, attempt } = event.data;
    return { edition, checks: checks.filter((one) => one.check_id !== check_id || one.probe !== attempt.probe) };
  },
};

export function waitingChecks(read: Read, now: Date): Desk['checks'] {
  return read(deskStream, INSTALLATION).checks.filter(({ until }) => Date.parse(until) >= now.getTime());
}

export function assignmentsOf(monitor: MonitorFile): [prober: string, assignment: Assignment][] {
  if (monitor.paused || monitor.removed) return [];
  const { revision, definition, probes, first_slot_at } = monitor;
  const check = checkOf(definition);
  return probes.map(({ probe, prober, canary_url }) => [
    prober,
    {
      monitor: definition.monitor,
      revision,
      probe,
      first_slot_at,
      interval_ms: millis(definition.interval),
      window_ms: millis(definition.window),
      timeout_ms: millis(definition.timeout),
      max_attempts: definition.retries + 1,
      canary_url,
      check,
    },
  ]);
}
