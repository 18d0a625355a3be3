import {
  INSTALLATION,
  NO_IDS,
  type BudgetScope,
  type Fact,
  type NewEvent,
  type Read,
  type RunnerDefinition,
  type Settings,
  type StreamKind,
} from '#libs/contracts';
import type { OpenRun } from './run';

const WARNING_SHARE = 0.8;

/** What was spent in the newest day and month, in whole micro-dollars. */
export interface Spend {
  day: string;
  in_day: number;
  in_month: number;
}

interface Budget {
  scope: BudgetScope;
  limit: number;
  spent: number;
}

const NAMES: Record<BudgetScope, string> = {
  run: "the run's budget",
  day: "the day's budget",
  installation_day: "the installation's daily budget",
  installation_month: "the installation's monthly budget",
};

export const micros = (usd: number): number => Math.round(usd * 1e6);

export function dayIn(timeZone: string, time: Date): string {
  // Swedish is the locale that writes ISO dates.
  return time.toLocaleDateString('sv-SE', { timeZone });
}

function costOf(event: Fact): number {
  return event.type === 'runner.completed' || event.type === 'run.requeued' ? micros(event.data.cost_usd) : 0;
}

/** A clock that is behind adds to the newest day, and never takes the spend back to an older one. */
function on(day: string, spend: Spend): Spend {
  if (day <= spend.day) return spend;
  return { day, in_day: 0, in_month: day.slice(0, 7) === spend.day.slice(0, 7) ? spend.in_month : 0 };
}

function spendStream(name: string, idOf: (event: Fact) => string, dayOf: (event: Fact) => string): StreamKind<Spend> {
  return {
    name,
    initial: { day: '', in_day: 0, in_month: 0 },
    idsOf: (event) => (costOf(event) > 0 ? [idOf(event)] : NO_IDS),
    evolve(before, event) {
      const { day, in_day, in_month } = on(dayOf(event), before);
      return { day, in_day: in_day + costOf(event), in_month: in_month + costOf(event) };
    },
  };
}

const utcDayOf = ({ time }: Fact): string => time.slice(0, 10);

/** A runner's days follow its time zone, and the installation's are in UTC. */
export const runnerSpendStream = spendStream(
  'spend',
  ({ subject }) => subject,
  (event) => ('budget_day' in event.data ? event.data.budget_day : undefined) ?? utcDayOf(event),
);
export const installationSpendStream = spendStream('total_spend', () => INSTALLATION, utcDayOf);

/** The budgets that a run counts against. */
export function budgetsOf(
  read: Read,
  run: OpenRun,
  definition: RunnerDefinition,
  installation: Settings['budget'],
  now: Date,
): Budget[] {
  const budgets: Budget[] = [];
  const add = (scope: BudgetScope, usd: number | undefined, spent: () => number): void => {
    if (usd !== undefined) budgets.push({ scope, limit: micros(usd), spent: spent() });
  };
  // A built-in costs nothing, so a spent budget is no reason to stop it.
  if (definition.builtin && !definition.budget) return budgets;
  const total = (): Spend => on(dayIn('UTC', now), read(installationSpendStream, INSTALLATION));
  add('run', definition.budget?.per_run_usd, () => run.spent ?? 0);
  add(
    'day',
    definition.budget?.per_day_usd,
    () => on(dayIn(definition.timezone, now), read(runnerSpendStream, run.runner)).in_day,
  );
  add('installation_day', installation?.per_day_usd, () => total().in_day);
  add('installation_month', installation?.per_month_usd, () => total().in_month);
  return budgets;
}

/** How much more a run may spend, in dollars. */
export function allowanceOf(budgets: Budget[]): number {
  return Math.min(...budgets.map(({ limit, spent }) => limit - spent)) / 1e6;
}

/** Says which budget is spent, once `cost` more is counted. */
export function whySpent(budgets: Budget[], cost = 0): string | undefined {
  const reached = budgets.find(({ limit, spent }) => spent + cost >= limit);
  return reached && `${NAMES[reached.scope]} is spent: $${(reached.spent + cost) / 1e6} of $${reached.limit / 1e6}`;
}

/** The thresholds that an attempt's cost takes its budgets over. */
export function budgetEvents(budgets: Budget[], cost: number, run_id: string, runner: string): NewEvent[] {
  return budgets.flatMap(({ scope, limit, spent }): NewEvent[] => {
    const crosses = (share: number): boolean => spent < limit * share && spent + cost >= limit * share;
    const data = { run_id, runner, scope, spent_usd: (spent + cost) / 1e6, limit_usd: limit / 1e6 };
    if (crosses(1)) return [{ type: 'budget.spent', subject: runner, data }];
    return crosses(WARNING_SHARE) ? [{ type: 'budget.warned', subject: runner, data }] : [];
  });
}
