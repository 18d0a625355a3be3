import type { AttemptResult, Read, RunnerDefinition } from '#libs/contracts';
import type { OpenRun } from '../run';
import { readSettings } from '../settings';
import { budgetEvents, budgetsOf, reportable, whySpent } from './budgets';
import { closeTab, type Charge } from './settle';
import { dayIn, micros } from './spend';

interface EndingAttempt {
  run_id: string;
  run: OpenRun;
  definition: RunnerDefinition;
  reported: AttemptResult;
}

/** Counts an attempt's usage: what was metered if it made a call, and else what it reported. */
export function chargeAttempt(read: Read, { run_id, run, definition, reported }: EndingAttempt, now: Date): Charge {
  const isMetered = (definition.meter ?? definition.skill) !== undefined;
  const metered = isMetered ? closeTab(read, { run_id, attempt: run.attempt }, reported, now) : undefined;
  if (metered) return metered;

  const cost = micros(reported.cost_usd);
  if (cost === 0) return { settled: [], thresholds: [], result: reported, spent: undefined };
  const budgets = budgetsOf(read, run, definition, readSettings(read).budget, now);
  return {
    settled: [],
    thresholds: budgetEvents(reportable(budgets, run), cost, run_id, run.runner),
    result: reported,
    spent: whySpent(budgets, cost),
    budget_day: dayIn(definition.timezone, now),
  };
}
