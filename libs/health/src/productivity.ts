import type { CheckResult } from '#libs/contracts';
import { span } from '#libs/runs';
import { excuse, type Verdict } from './liveness';
import type { Gap } from './roster';

const CHECK = { layer: 'productivity', name: 'produced' } as const;
/** Past this share of a window, downtime leaves too little to judge by. */
const TOLERATED_DOWNTIME = 0.1;

interface Expectation {
  window: number;
  min: number;
  max_runtime_seconds: number;
  stopped: boolean;
  activeSince: number;
  gaps: Gap[];
}

/** The passing result of a check that does not apply now, if it does not. */
export function exemption({ window, stopped, activeSince }: Expectation, now: number): CheckResult | undefined {
  if (stopped) return { ...CHECK, passed: true, detail: 'nothing is expected while it is paused, killed or frozen' };
  const leftMs = activeSince + window * 1000 - now;
  return leftMs > 0 ? { ...CHECK, passed: true, detail: `its first full window ends in ${span(leftMs)}` } : undefined;
}

/** Where counting starts: a window ago, and earlier by as long as Midwatch was down in it. */
export function windowStart(expectation: Expectation, now: number): Date {
  return new Date(now - expectation.window * 1000 - downtimeMs(expectation, now));
}

export function judgeProduced(expectation: Expectation, produced: number, now: number): Verdict {
  const { window, min, max_runtime_seconds, gaps } = expectation;
  const detail = `${produced} produced in the last ${span(window * 1000)}; expected at least ${min}`;
  const result = { ...CHECK, passed: produced >= min, detail };
  if (result.passed) return result;
  const backForMs = now - Date.parse(gaps.at(-1)?.until ?? new Date(0).toISOString());
  const mayBeCatchingUp = backForMs < Math.min(window, max_runtime_seconds) * 1000;
  return mayBeCatchingUp || downtimeMs(expectation, now) > TOLERATED_DOWNTIME * window * 1000 ? excuse(result) : result;
}

/** A count that cannot be taken proves no work, so it must not pass in silence. */
export function uncountedWork(error: string): CheckResult {
  return { ...CHECK, passed: false, detail: `its work could not be counted: ${error}` };
}

function downtimeMs({ window, gaps }: Expectation, now: number): number {
  const start = now - window * 1000;
  return gaps.reduce(
    (ms, { from, until }) => ms + Math.max(0, Date.parse(until) - Math.max(Date.parse(from), start)),
    0,
  );
}
