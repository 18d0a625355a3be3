import {
  INSTALLATION,
  type BudgetScope,
  type NewEvent,
  type Read,
  type RunnerDefinition,
  type Settings,
} from '#libs/contracts';
import type { OpenRun } from '../run';
import {
  dayIn,
  dollars,
  installationSpendStream,
  micros,
  monthOf,
  runnerSpendStream,
  spendOn,
  type Spend,
} from './spend';
import type { Tab } from './tab';

const WARNING_SHARE = 0.8;

/** Where one period stands, in whole micro-dollars. */
export interface Standing {
  period: string;
  spent: number;
  reserved: number;
  /** The limit under which a call was refused. */
  refused?: number;
}

export interface Budget extends Standing {
  scope: BudgetScope;
  limit: number;
}

export const BUDGET_NAMES: Record<BudgetScope, string> = {
  run: "the run's budget",
  day: "the day's budget",
  installation_day: "the installation's daily budget",
  installation_month: "the installation's monthly budget",
};

export function ofDay({ day, in_day, reserved_day = 0, refused_day }: Spend): Standing {
  return { period: day, spent: in_day, reserved: reserved_day, refused: refused_day };
}

export function ofMonth({ day, in_month, reserved_month = 0, refused_month }: Spend): Standing {
  return { period: monthOf(day), spent: in_month, reserved: reserved_month, refused: refused_month };
}

export function runnerSpend(read: Read, runner: string, timezone: string, now: Date): Spend {
  return spendOn(dayIn(timezone, now), read(runnerSpendStream, runner));
}

export function installationSpend(read: Read, now: Date): Spend {
  return spendOn(dayIn('UTC', now), read(installationSpendStream, INSTALLATION));
}

/** The budgets that a run counts against, narrowest first. `tab` is that of its attempt under way. */
export function budgetsOf(
  read: Read,
  run: OpenRun,
  definition: RunnerDefinition,
  installation: Settings['budget'],
  now: Date,
  tab?: Tab,
): Budget[] {
  const budgets: Budget[] = [];
  const add = (scope: BudgetScope, usd: number | undefined, standing: () => Standing): void => {
    if (usd !== undefined) budgets.push({ scope, limit: micros(usd), ...standing() });
  };
  // A built-in costs nothing, so a spent budget is no reason to stop it.
  if (definition.builtin && !definition.budget) return budgets;
  add('run', definition.budget?.per_run_usd, () => ({
    period: '',
    spent: (run.spent ?? 0) + (tab?.cost ?? 0),
    reserved: tab?.open.reduce((sum, { amount }) => sum + amount, 0) ?? 0,
  }));
  add('day', definition.budget?.per_day_usd, () => ofDay(runnerSpend(read, run.runner, definition.timezone, now)));
  add('installation_day', installation?.per_day_usd, () => ofDay(installationSpend(read, now)));
  add('installation_month', installation?.per_month_usd, () => ofMonth(installationSpend(read, now)));
  return budgets;
}

/** How much more a run may spend, in dollars. */
export function allowanceOf(budgets: Budget[]): number {
  return dollars(Math.min(...budgets.map(({ limit, spent }) => limit - spent)));
}

/** A refusal stands until the limit is raised: what is left has proved too little to work with. */
export function isSpent({ limit, spent, refused = -1 }: Standing & { limit: number }, cost = 0): boolean {
  return spent + cost >= limit || limit <= refused;
}

export function spentReason({ scope, limit, spent }: Budget, cost = 0): string {
  const rest = spent + cost < limit ? ', and the rest was too little for a call' : '';
  return `${BUDGET_NAMES[scope]} is spent: $${dollars(spent + cost)} of $${dollars(limit)}${rest}`;
}

/** Says which budget is spent, once `cost` more is counted. */
export function whySpent(budgets: Budget[], cost = 0): string | undefined {
  const reached = budgets.find((budget) => isSpent(budget, cost));
  return reached && spentReason(reached, cost);
}

export function spentEvent(
  { scope, limit, spent }: Budget,
  cost: number,
  run_id: string,
  runner: string,
): NewEvent<'budget.spent'> {
  const data = { run_id, runner, scope, spent_usd: dollars(spent + cost), limit_usd: dollars(limit) };
  return { type: 'budget.spent', subject: runner, data };
}

/** The thresholds that a cost takes its budgets over. */
export function budgetEvents(budgets: Budget[], cost: number, run_id: string, runner: string): NewEvent[] {
  return budgets.flatMap((budget): NewEvent[] => {
    const { limit, spent } = budget;
    const crosses = (share: number): boolean => spent < limit * share && spent + cost >= limit * share;
    const event = spentEvent(budget, cost, run_id, runner);
    if (crosses(1)) return [event];
    return crosses(WARNING_SHARE) ? [{ ...event, type: 'budget.warned' }] : [];
  });
}

/** A trial's own limit is nobody's trouble, but what it takes from a shared budget stops real runs. */
export function reportable(budgets: Budget[], run: OpenRun): Budget[] {
  return budgets.filter(({ scope }) => !run.dry_run || scope !== 'run');
}
