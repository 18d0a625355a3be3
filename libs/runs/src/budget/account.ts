import type { BudgetDays, Read } from '#libs/contracts';
import { runStream, type OpenRun } from '../run';
import { readRevision } from '../runbook';
import { readSettings } from '../settings';
import { budgetsOf, installationSpend, runnerSpend, type Budget } from './budgets';
import { readTab, type Tab } from './tab';

export interface OfAttempt {
  run_id: string;
  attempt: number;
}

/** All that a call of one attempt counts against. */
export interface Account extends OfAttempt {
  run: OpenRun;
  tab: Tab;
  budgets: Budget[];
  days: BudgetDays;
}

/** Undefined once the attempt is over, so its number fences reservations and settlements as it does results. */
export function accountOf(read: Read, { run_id, attempt }: OfAttempt, now: Date): Account | undefined {
  const run = read(runStream, run_id);
  if (run.phase !== 'running' || run.attempt !== attempt) return undefined;
  const definition = readRevision(read, run);
  const tab = readTab(read, run_id, attempt);
  const budgets = budgetsOf(read, run, definition, readSettings(read).budget, now, tab);
  const { day } = runnerSpend(read, run.runner, definition.timezone, now);
  return { run_id, attempt, run, tab, budgets, days: { day, utc_day: installationSpend(read, now).day } };
}
