// Time by state, in a bounded number of hours and days. It is written only when the state changes.
import type { MonitorState, UptimeDay, UptimeShare, UptimeSummary } from '#libs/contracts';

const SCALES = { hours: { ms: 3_600_000, kept: 24 }, days: { ms: 86_400_000, kept: 90 } } as const;
type Scale = keyof typeof SCALES;

/** Milliseconds in each state. */
type Bucket = Partial<Record<MonitorState, number>>;
/** By the number of its hour or day since the epoch. */
type Buckets = Record<number, Bucket>;

export interface Ledger extends Record<Scale, Buckets> {
  state: MonitorState;
  /** The buckets hold the time up to here. */
  since: number;
}

export const BLANK_LEDGER: Ledger = { state: 'unknown', since: 0, hours: {}, days: {} };

/** The buckets that are kept at `now`, oldest first. The last is cut short. */
function spans(scale: Scale, now: number): { index: number; from: number; until: number }[] {
  const { ms, kept } = SCALES[scale];
  return Array.from({ length: kept }, (_, place) => {
    const index = Math.floor(now / ms) - kept + 1 + place;
    return { index, from: index * ms, until: Math.min((index + 1) * ms, now) };
  });
}

function accrued(ledger: Ledger, scale: Scale, now: number): Buckets {
  const { state, since } = ledger;
  const buckets: Buckets = {};
  for (const { index, from, until } of spans(scale, now)) {
    const bucket = ledger[scale][index];
    const spent = state === 'unknown' ? 0 : until - Math.max(from, since);
    if (spent > 0) buckets[index] = { ...bucket, [state]: (bucket?.[state] ?? 0) + spent };
    else if (bucket) buckets[index] = bucket;
  }
  return buckets;
}

/** A change that is dated before the last one takes effect with it: no time is counted twice. */
export function entered(ledger: Ledger, state: MonitorState, at: number): Ledger {
  const since = Math.max(at, ledger.since);
  return { state, since, hours: accrued(ledger, 'hours', since), days: accrued(ledger, 'days', since) };
}

/** Time in which a quiet runner proves nothing: before its first run, and while Midwatch was down. */
interface Unwatched {
  savedAt: number;
  firstRunAt: number;
  downtime: Ledger;
}

type Spent = Record<MonitorState, number>;

function spentIn(ledger: Ledger, scale: Scale, now: number, unwatched?: Unwatched): (Spent & { from: number })[] {
  const buckets = accrued(ledger, scale, now);
  return spans(scale, now).map(({ index, from, until }) => {
    const { healthy: quiet = 0, degraded = 0, failing = 0 } = buckets[index] ?? {};
    const blind = unwatched?.downtime[scale][index]?.failing ?? 0;
    const early = unwatched ? Math.min(until, unwatched.firstRunAt) - Math.max(from, unwatched.savedAt) : 0;
    const healthy = Math.max(0, quiet - blind - Math.max(0, early));
    return { from, healthy, degraded, failing, unknown: Math.max(0, until - from - healthy - degraded - failing) };
  });
}

function shareOf(spent: Spent[]): UptimeShare {
  const seconds = (state: MonitorState): number => spent.reduce((sum, one) => sum + one[state], 0) / 1000;
  const [up, down] = [seconds('healthy'), seconds('failing')];
  return {
    ratio: up + down > 0 ? up / (up + down) : null,
    up_seconds: up,
    down_seconds: down,
    degraded_seconds: seconds('degraded'),
    unknown_seconds: seconds('unknown'),
  };
}

export function sharesOf(ledger: Ledger, now: number, unwatched?: Unwatched): Omit<UptimeSummary, 'name'> {
  const days = spentIn(ledger, 'days', now, unwatched);
  const hours = spentIn(ledger, 'hours', now, unwatched);
  return { '24h': shareOf(hours), '30d': shareOf(days.slice(-30)), '90d': shareOf(days) };
}

export function daysOf(ledger: Ledger, now: number, unwatched?: Unwatched): UptimeDay[] {
  return spentIn(ledger, 'days', now, unwatched).map((spent) => ({
    day: new Date(spent.from).toISOString().slice(0, 10),
    ...shareOf([spent]),
  }));
}
