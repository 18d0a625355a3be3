import type { CheckResult } from '#libs/contracts';
import { span } from '#libs/runs';

const MISSED_STEPS = 3;

/** A check that would fail, but for Midwatch's own downtime. It neither opens an incident nor resolves one. */
export type Verdict = CheckResult & { excused?: true };

export interface Clock {
  now: number;
  /** Since when Midwatch has been at work without a break. */
  atWorkSince: number;
}

export interface RunningAttempt {
  run_id: string;
  /** Its newest heartbeat, of which its start is the first. */
  heard: number;
}

/** A runner's oldest due run that has not started, or its slot that no scheduler has taken. */
export interface Unstarted {
  run_id: string | null;
  pool: string;
  due: number;
}

export function judgeHeartbeat(stepSeconds: number, attempts: RunningAttempt[], clock: Clock): Verdict {
  const [oldest] = attempts.toSorted((a, b) => a.heard - b.heard);
  if (!oldest) return { layer: 'liveness', name: 'heartbeat', passed: true, detail: 'no attempt is running' };
  const limitMs = MISSED_STEPS * stepSeconds * 1000;
  const age = span(clock.now - oldest.heard);
  const detail = `the last heartbeat of ${oldest.run_id} was ${age} ago; the limit is ${span(limitMs)}`;
  return { ...judgeAge('heartbeat', oldest.heard, limitMs, clock, detail), run_id: oldest.run_id };
}

export function judgeStart(limitMs: number, unstarted: Unstarted | undefined, clock: Clock): Verdict {
  if (!unstarted) return { layer: 'liveness', name: 'start', passed: true, detail: 'no run is late to start' };
  const { run_id, pool, due } = unstarted;
  const late = `${span(clock.now - due)}; the limit is ${span(limitMs)}`;
  const detail = run_id
    ? `${run_id} has waited for an executor of the pool ${pool} for ${late}`
    : `the slot of ${new Date(due).toISOString()} has waited for a scheduler for ${late}`;
  return judgeAge('start', due, limitMs, clock, detail);
}

/** `heard` is undefined for a checker that never made contact. */
export function silentChecker(pool: string, heard: number | undefined, now: number): CheckResult {
  const since = heard === undefined ? 'has never made contact' : `has been silent for ${span(now - heard)}`;
  const detail = `the checker of the pool ${pool} ${since}. Start one: \`midwatch serve checker --pool ${pool}\``;
  return { layer: 'liveness', name: 'checker', passed: false, detail };
}

export function excuse(failure: CheckResult): Verdict {
  return { ...failure, passed: true, excused: true, detail: `${failure.detail}; excused, as Midwatch was down` };
}

function judgeAge(name: string, since: number, limitMs: number, { now, atWorkSince }: Clock, detail: string): Verdict {
  const result = { layer: 'liveness', name, passed: now - since <= limitMs, detail } as const;
  return !result.passed && now - atWorkSince <= limitMs ? excuse(result) : result;
}
