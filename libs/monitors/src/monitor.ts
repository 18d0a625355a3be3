import {
  MONITOR_LIMITS,
  NO_IDS,
  type Fact,
  type MonitorState,
  type ProbeAttempt,
  type StreamKind,
} from '#libs/contracts';
import { attemptsByMonitor } from './batch';
import { BEFORE_SLOTS, closeWindows, newHistory, withAttempt, type History } from './history';
import { closeOf, rulesOf, type Revision } from './rules';
import { verdictOf, type Marks } from './slot';
import { snapshotOf } from './snapshot';
import { iso, millisOf } from './time';

/** How long after a change a prober may still be working from its old assignments. */
const UNAWARE_MS = 60_000;
/** A prober needs one poll to hear of a revision. */
const FIRST_POLL_MS = 15_000;

/** An outage that is in the log. It keeps its number because `slot` stays inside it, whatever arrives later. */
interface KnownOutage {
  outage: number;
  slot: number;
  resolved: boolean;
}

/** A monitor's evidence, and what the log has said about it. Times are in milliseconds since the epoch. */
export interface MonitorStanding {
  status: 'absent' | 'active' | 'paused';
  state: MonitorState;
  /** Of the current revision. Null unless it is active. */
  history: History | null;
  /** Replaced revisions, whose attempts are stored until `until` and move nothing. */
  older: { history: History; until: number }[];
  /** How many it has had. */
  outages: number;
  known: KnownOutage[];
  /** Set while a production monitor is unknown or degraded. It is blind from `until`, which is null once it is. */
  doubt: { since: number; until: number | null } | null;
}

export const isBlind = ({ doubt }: MonitorStanding): boolean => doubt?.until === null;

/** The monitor once the windows that end by `time` have closed. */
export function closedThrough(monitor: MonitorStanding, time: number): MonitorStanding {
  const history = monitor.history && closeWindows(monitor.history, time);
  if (history === monitor.history && monitor.older.length === 0) return monitor;
  const older = monitor.older
    .filter(({ until }) => until >= time)
    .map((old) => ({ ...old, history: closeWindows(old.history, time) }));
  const settled = history?.down ?? history?.closed ?? Infinity;
  return { ...monitor, history, older, known: monitor.known.filter((one) => !one.resolved || one.slot >= settled) };
}

export function historyOf({ history, older }: MonitorStanding, revision: number): History | undefined {
  if (history?.rules.revision === revision) return history;
  return older.find((old) => old.history.rules.revision === revision)?.history;
}

export function withAccepted(monitor: MonitorStanding, attempt: ProbeAttempt): MonitorStanding {
  const { status, state, history, older, outages, known, doubt } = monitor;
  if (history?.rules.revision === attempt.revision)
    return { status, state, history: withAttempt(history, attempt), older, outages, known, doubt };
  const add = (old: History): History => (old.rules.revision === attempt.revision ? withAttempt(old, attempt) : old);
  return { ...monitor, older: older.map((old) => ({ ...old, history: add(old.history) })) };
}

function revised(monitor: MonitorStanding, revision: Revision, time: number): MonitorStanding {
  if (monitor.status === 'paused') return monitor;
  const rules = rulesOf(revision);
  const known = monitor.known.filter(({ resolved }) => !resolved).map((open) => ({ ...open, slot: BEFORE_SLOTS }));
  const { history } = monitor;
  const replaced = history ? [{ history, until: time + UNAWARE_MS + history.rules.window }] : [];
  // No evidence is owed before the first slot, which may be a whole interval away.
  const since = rules.first + Math.min(rules.window, FIRST_POLL_MS);
  const doubt = isBlind(monitor) ? monitor.doubt : { since, until: since + rules.blind };
  return {
    ...monitor,
    status: 'active',
    history: newHistory(rules, known.length > 0),
    older: [...monitor.older, ...replaced].slice(-MONITOR_LIMITS.olderRevisions),
    known,
    doubt: rules.quorum === undefined ? doubt : null,
  };
}

function doubtIn({ history, doubt }: MonitorStanding, state: MonitorState, time: number): MonitorStanding['doubt'] {
  if (!history || history.rules.quorum !== undefined || state === 'healthy' || state === 'failing') return null;
  const isFirstEvidence = state === 'degraded' && doubt && doubt.since > time;
  return doubt && !isFirstEvidence ? doubt : { since: time, until: time + history.rules.blind };
}

function evolve(before: MonitorStanding, event: Fact, name: string): MonitorStanding {
  const time = millisOf(event.time);
  const monitor = closedThrough(before, time);
  const { known, doubt } = monitor;
  switch (event.type) {
    case 'attempts.recorded':
      return (attemptsByMonitor(event).get(name) ?? []).reduce(withAccepted, monitor);
    case 'monitor.saved':
      return revised(monitor, event.data, time);
    case 'monitor.checkpointed':
      return event.data.standing as MonitorStanding;
    case 'monitor.paused':
      return { ...monitor, status: 'paused', history: null, older: [], doubt: null };
    case 'monitor.resumed':
      return { ...monitor, status: 'active' };
    case 'monitor.removed':
      return { ...monitorStream.initial, outages: monitor.outages };
    case 'monitor.state_changed':
      return { ...monitor, state: event.data.state, doubt: doubtIn(monitor, event.data.state, time) };
    case 'outage.opened': {
      const { outage, slot } = event.data;
      return { ...monitor, outages: outage, known: [...known, { outage, slot, resolved: false }] };
    }
    case 'outage.resolved': {
      const { outage } = event.data;
      return { ...monitor, known: known.map((one) => (one.outage === outage ? { ...one, resolved: true } : one)) };
    }
    case 'monitor.blinded':
      return { ...monitor, doubt: doubt && { ...doubt, until: null } };
    case 'monitor.excused':
      return { ...monitor, doubt: doubt && { ...doubt, until: Date.parse(event.data.until) } };
    default:
      return monitor;
  }
}

function idsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'attempts.recorded':
      return [...attemptsByMonitor(event).keys()];
    case 'monitor.saved':
    case 'monitor.paused':
    case 'monitor.resumed':
    case 'monitor.removed':
    case 'monitor.state_changed':
    case 'monitor.checkpointed':
    case 'monitor.blinded':
    case 'monitor.excused':
    case 'outage.opened':
    case 'outage.resolved':
      return [event.data.monitor];
    default:
      return NO_IDS;
  }
}

/** When its evidence expires: the slot after the newest decided one closes. No other window changes anything. */
export function expiryOf({ history, state }: MonitorStanding): number {
  if (!history || state === 'unknown') return Infinity;
  const { rules, closed, last, tail } = history;
  let newest = tail.length - 1;
  while (newest >= 0 && verdictOf(rules, tail[newest] as Marks) === 'undecided') newest--;
  const isDecided = newest >= 0 || verdictOf(rules, last) !== 'undecided';
  return closeOf(rules, closed + newest + (isDecided ? 1 : 0));
}

/** Up to half a window early. Attempts that come on time move it on before it is reached. */
function roughExpiryOf(monitor: MonitorStanding): number {
  const expiry = expiryOf(monitor);
  if (!monitor.history || expiry === Infinity) return expiry;
  const { first, window } = monitor.history.rules;
  return expiry - ((expiry - first) % Math.ceil(window / 2));
}

function timer({ doubt }: MonitorStanding, expiry: number): string | null {
  const due = Math.min(expiry, doubt?.until ?? Infinity);
  return due === Infinity ? null : iso(due);
}

export const monitorStream: StreamKind<MonitorStanding> = {
  name: 'monitor',
  initial: { status: 'absent', state: 'unknown', history: null, older: [], outages: 0, known: [], doubt: null },
  idsOf,
  evolve,
  toJson: snapshotOf,
  dueAt: (monitor) => timer(monitor, expiryOf(monitor)),
  roughlyDueAt: (monitor) => timer(monitor, roughExpiryOf(monitor)),
};
