import type { ProbeAttempt, SlotVerdict } from '#libs/contracts';
import type { ProbeRule, Rules } from './rules';

/** A slot's attempts: one mark for each try of each probe, in order. Marks that are absent at its end are missing. */
export type Marks = string;

export const MISSING = '.';
export const PASSED = 'p';
/** It has no canary. */
export const FAILED = 'f';
/** It failed, and its canary passed. */
export const VOUCHED = 'v';
/** It failed, and so did its canary. */
export const CUT_OFF = 'x';

type Evidence = Pick<ProbeAttempt, 'number' | 'passed' | 'canary_passed'>;

export function hasMark({ tries }: Rules, marks: Marks, place: number, number: number): boolean {
  return (marks[place * tries + number - 1] ?? MISSING) !== MISSING;
}

/** The first copy of an attempt wins. */
export function withMark(rules: Rules, marks: Marks, place: number, attempt: Evidence): Marks {
  const { number, passed, canary_passed } = attempt;
  if (hasMark(rules, marks, place, number)) return marks;
  const at = place * rules.tries + number - 1;
  const mark = passed ? PASSED : !rules.probes[place]?.[3] ? FAILED : canary_passed ? VOUCHED : CUT_OFF;
  return marks.slice(0, at).padEnd(at, MISSING) + mark + marks.slice(at + 1);
}

/** The mark of a probe's terminal attempt, or `MISSING` while it has none. */
export function outcomeOf({ tries }: Rules, marks: Marks, place: number): string {
  let mark = MISSING;
  for (let at = place * tries; at < (place + 1) * tries; at++) {
    mark = marks[at] ?? MISSING;
    if (mark === MISSING || mark === PASSED) break;
  }
  return mark;
}

const isFailure = (mark: string): boolean => mark !== MISSING && mark !== PASSED;

export function verdictOf(rules: Rules, marks: Marks): SlotVerdict {
  const { probes, quorum } = rules;
  let passed = 0;
  let failed = 0;
  for (let place = 0; place < probes.length; place++) {
    const outcome = outcomeOf(rules, marks, place);
    if (outcome === PASSED) passed += 1;
    else if (outcome !== MISSING) failed += 1;
  }
  if (failed === 0) return passed === probes.length ? 'passing' : 'undecided';
  return (quorum === undefined ? networksAgree(rules, marks) : failed >= quorum) ? 'failing' : 'degraded';
}

/** Two networks are failing, or one is and a canary vouches for it. */
function networksAgree(rules: Rules, marks: Marks): boolean {
  const probes = rules.probes.map(([, , network, canary]: ProbeRule, place) => ({
    network,
    canary,
    outcome: outcomeOf(rules, marks, place),
  }));
  const doubted = probes.filter(({ canary, outcome }) => outcome === CUT_OFF || (canary && outcome === MISSING));
  const witnesses = probes.filter(
    ({ network, outcome }) => isFailure(outcome) && !doubted.some((other) => other.network === network),
  );
  return witnesses.some(({ network, outcome }) => outcome === VOUCHED || network !== witnesses[0]?.network);
}
