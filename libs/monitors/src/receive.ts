import type { AttemptVerdict, NewEvent, ProbeAttempt, Read } from '#libs/contracts';
import { batchEvent } from './batch';
import { afterArrivals, expiry } from './conclude';
import { closedThrough, historyOf, monitorStream, withAccepted, type MonitorStanding } from './monitor';
import { requireProber } from './prober';
import { EARLY_MS, placeOf, startOf } from './rules';
import { hasMark } from './slot';

interface Batch {
  prober: string;
  attempts: ProbeAttempt[];
}

interface Reception {
  events: NewEvent[];
  /** One for each attempt, in order. */
  results: AttemptVerdict[];
}

interface Arrivals {
  before: MonitorStanding;
  monitor: MonitorStanding;
  accepted: ProbeAttempt[];
}

/** Who may report what, and when. `monitor` has its windows closed through `now`. */
function judge(monitor: MonitorStanding, prober: string, attempt: ProbeAttempt, now: number): AttemptVerdict {
  const { revision, slot, number } = attempt;
  const history = historyOf(monitor, revision);
  if (!history) {
    const current = monitor.history?.rules;
    const isOwn = current?.probes.some((rule) => rule[0] === attempt.probe && rule[1] === prober);
    return current && isOwn && revision < current.revision ? 'late' : 'not_assigned';
  }
  const { rules, closed, tail } = history;
  const place = placeOf(rules, attempt.probe);
  const rule = rules.probes[place];
  if (rule?.[1] !== prober) return 'not_assigned';
  const lacksCanary = rule[3] && !attempt.passed && typeof attempt.canary_passed !== 'boolean';
  if (number > rules.tries || lacksCanary) return 'invalid';
  if (now < startOf(rules, slot) - EARLY_MS) return 'early';
  if (slot < closed) return 'late';
  return hasMark(rules, tail[slot - closed] ?? '', place, number) ? 'duplicate' : 'accepted';
}

/** One event holds the attempts that are accepted, and what follows from them comes in the same append. */
export function receiveAttempts(read: Read, { prober, attempts }: Batch, now: Date): Reception {
  const time = now.getTime();
  const monitors = new Map<string, Arrivals>();
  const accepted: ProbeAttempt[] = [];
  const results = attempts.map((attempt) => {
    let arrivals = monitors.get(attempt.monitor);
    if (!arrivals) {
      const before = read(monitorStream, attempt.monitor);
      monitors.set(attempt.monitor, (arrivals = { before, monitor: closedThrough(before, time), accepted: [] }));
    }
    const verdict = judge(arrivals.monitor, prober, attempt, time);
    if (verdict !== 'accepted') return verdict;
    arrivals.monitor = withAccepted(arrivals.monitor, attempt);
    arrivals.accepted.push(attempt);
    accepted.push(attempt);
    return verdict;
  });
  // Last, so that one round trip finds every stream that this process has not seen.
  requireProber(read, prober);
  if (accepted.length === 0) return { events: [], results };

  const overdue: NewEvent[] = [];
  const following: NewEvent[] = [];
  for (const [name, { before, monitor, accepted }] of monitors) {
    if (accepted.length === 0) continue;
    // A gap in the evidence is recorded whether the timer or the next attempt gets here first.
    const expired = expiry(read, name, before, time);
    overdue.push(...expired);
    following.push(...afterArrivals(name, expired.length ? { ...monitor, state: 'unknown' } : monitor, accepted, time));
  }
  return { events: [...overdue, batchEvent(prober, accepted), ...following], results };
}
