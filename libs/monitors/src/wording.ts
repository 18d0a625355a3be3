import { LIMITS, cut, type ProbeAttempt } from '#libs/contracts';
import type { Reading } from './history';
import type { Rules } from './rules';
import { CUT_OFF, MISSING, PASSED, VOUCHED, outcomeOf, type Marks } from './slot';

export const NO_EVIDENCE_YET = 'no slot of this revision is decided yet';
/** One probe and its canary can open an outage before another network reports, so the page must say why it is believed. */
const CANARY: Record<string, string> = {
  [VOUCHED]: ', while its canary passed',
  [CUT_OFF]: ', and so did its canary',
};

/** What went wrong in a slot. Errors are not in a snapshot, so only those among `arrivals` are quoted. */
export function describeSlot(rules: Rules, marks: Marks, isClosed: boolean, arrivals: ProbeAttempt[]): string {
  const troubles = rules.probes.flatMap(([probe, prober, network], place) => {
    const outcome = outcomeOf(rules, marks, place);
    if (outcome === PASSED) return [];
    if (outcome === MISSING) return isClosed ? [`prober ${prober} on ${network} is silent on probe ${probe}`] : [];
    const error = arrivals.findLast((attempt) => attempt.probe === probe && !attempt.passed)?.error;
    const canary = CANARY[outcome] ?? '';
    return [`probe ${probe} on ${network} failed${error ? ` (${error})` : ''}${canary}`];
  });
  return cut(troubles.join('; ') || 'every probe passed', LIMITS.textChars);
}

/** `isFinal` counts a probe that has not reported as silent, though its slot is still open. */
export function describeReading(rules: Rules, reading: Reading, isFinal: boolean, arrivals: ProbeAttempt[]): string {
  const { slot, marks, state } = reading;
  return slot < 0 && !isFinal ? NO_EVIDENCE_YET : describeSlot(rules, marks, isFinal || state === 'unknown', arrivals);
}
