// The checker is pure, and shares no rule with the product: it has only the evidence and the workload's own figures.
import type { Evidence } from '../evidence';
import { attempts } from './attempts';
import { budgets } from './budgets';
import type { Findings } from './events';
import { feed, replay } from './feed';
import { outputs } from './outputs';
import { pages } from './pages';
import { endings, triggers } from './runs';
import { slots } from './slots';
import { survival } from './survival';

const CHECKS = { triggers, slots, endings, attempts, outputs, budgets, pages, feed, replay, survival };

export type Guarantee = keyof typeof CHECKS;
export const GUARANTEES = Object.keys(CHECKS) as Guarantee[];

interface Violation {
  guarantee: Guarantee;
  detail: string;
}

export function check(evidence: Evidence): Violation[] {
  return GUARANTEES.flatMap((guarantee) => {
    const findings: Findings = CHECKS[guarantee](evidence);
    return [...findings].map((detail) => ({ guarantee, detail }));
  });
}
