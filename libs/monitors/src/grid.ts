import type { GridSlot, ProbeAttempt, ProbeCell, SlotGrid } from '#libs/contracts';
import { EARLY_MS, closeOf, placeOf, rulesOf, startOf, type Revision, type Rules } from './rules';
import { iso } from './time';
import { CUT_OFF, MISSING, PASSED, VOUCHED, outcomeOf, verdictOf, withMark } from './slot';

/** The latest slots that have started, newest first. */
function latestSlots({ first, interval }: Rules, count: number, now: number): number[] {
  const newest = Math.floor((now - first) / interval);
  return Array.from({ length: Math.min(count, newest + 1) }, (_, back) => newest - back);
}

/** The stretches of time in which attempts for the latest slots can have arrived. No two overlap. */
export function arrivalSpans(revision: Revision, count: number, now: number): { from: string; until: string }[] {
  const rules = rulesOf(revision);
  const spans: { from: number; until: number }[] = [];
  for (const slot of latestSlots(rules, count, now)) {
    const span = { from: startOf(rules, slot) - EARLY_MS, until: closeOf(rules, slot) };
    const later = spans.at(-1);
    if (later && later.from <= span.until) later.from = span.from;
    else spans.push(span);
  }
  return spans.map(({ from, until }) => ({ from: iso(from), until: iso(until) }));
}

function gridSlot(rules: Rules, slot: number, attempts: ProbeAttempt[], now: number): GridSlot {
  const marks = attempts.reduce((sofar, one) => withMark(rules, sofar, placeOf(rules, one.probe), one), '');
  const probes = rules.probes.map(([probe, , network], place): ProbeCell => {
    const mark = outcomeOf(rules, marks, place);
    return {
      probe,
      network,
      outcome: mark === PASSED ? 'passed' : mark === MISSING ? 'pending' : 'failed',
      canary_passed: mark === VOUCHED ? true : mark === CUT_OFF ? false : null,
      attempts: attempts.filter((attempt) => attempt.probe === probe).sort((a, b) => a.number - b.number),
    };
  });
  const closed = now >= closeOf(rules, slot);
  return { slot, at: iso(startOf(rules, slot)), verdict: verdictOf(rules, marks), closed, probes };
}

/** The last `count` slots that started by `through`. */
export function gridOf(
  revision: Revision,
  attempts: ProbeAttempt[],
  { count, through }: { count: number; through: number },
  now: number,
): SlotGrid {
  const rules = rulesOf(revision);
  const bySlot = new Map(latestSlots(rules, count, through).map((slot): [number, ProbeAttempt[]] => [slot, []]));
  for (const attempt of attempts) if (attempt.revision === rules.revision) bySlot.get(attempt.slot)?.push(attempt);
  return {
    revision: rules.revision,
    networks: [...new Set(revision.probes.map(({ network }) => network))],
    slots: [...bySlot].map(([slot, own]) => gridSlot(rules, slot, own, now)),
  };
}
