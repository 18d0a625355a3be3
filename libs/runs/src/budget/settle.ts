import type { AttemptResult, CallOutcome, CallTokens, NewEvent, Read } from '#libs/contracts';
import { accountOf, type Account, type OfAttempt } from './account';
import { budgetEvents, isSpent, reportable, spentEvent, spentReason, type Budget } from './budgets';
import { dollars, monthOf } from './spend';
import type { Reservation } from './tab';

export interface Settlement {
  call: number;
  outcome: CallOutcome;
  /** In whole micro-dollars. */
  cost: number;
  model?: string;
  tokens?: CallTokens;
}

interface SettleCalls extends OfAttempt {
  settlements: Settlement[];
}

type Paired = [Reservation, Settlement];

/** What the end of an attempt does to its budgets. */
export interface Charge {
  /** These come before the attempt's end. */
  settled: NewEvent[];
  thresholds: NewEvent[];
  result: AttemptResult;
  /** Which budget is spent, if one is. */
  spent: string | undefined;
  /** With a reported cost: the runner's day that it counts against. */
  budget_day?: string;
}

/** Settles each reservation that is still open, so none is settled twice. */
export function settleCalls(read: Read, command: SettleCalls, now: Date): NewEvent[] {
  const account = accountOf(read, command, now);
  if (!account) return [];
  const byCall = new Map(command.settlements.map((settlement) => [settlement.call, settlement]));
  const pairs = account.tab.open.flatMap((reservation): Paired[] => {
    const settlement = byCall.get(reservation.call);
    return settlement ? [[reservation, settlement]] : [];
  });
  return [...pairs.map((pair) => settled(account, pair)), ...thresholdsOf(account, pairs)];
}

/** Says which budget a provider has billed past, as it can for tools that run on its side. */
export function whyPassed(read: Read, attempt: OfAttempt, now: Date): string | undefined {
  const passed = accountOf(read, attempt, now)?.budgets.find(({ spent, limit }) => spent > limit);
  return passed && spentReason(passed);
}

/** Charges what an attempt left open, and puts the metered usage in its result. Undefined if it made no call. */
export function closeTab(read: Read, attempt: OfAttempt, reported: AttemptResult, now: Date): Charge | undefined {
  const account = accountOf(read, attempt, now);
  if (!account?.tab.attempt) return undefined;
  const { tab, budgets, run, run_id } = account;
  const pairs = tab.open.map((open): Paired => [open, { call: open.call, outcome: 'estimated', cost: open.amount }]);
  const left = tab.open.reduce((sum, { amount }) => sum + amount, 0);
  const usage = {
    tokens: tab.tokens,
    cost_usd: dollars(tab.cost + left),
    estimated_usd: dollars(tab.estimated + left),
  };
  const result = { ...reported, ...usage, ...refusedEnd(reported, tab.refusal) };

  const after = budgets.map((budget) => ({ ...budget, spent: budget.spent + costTo(budget, pairs) }));
  const reached = after.filter((budget) => isSpent(budget));
  const thresholds = thresholdsOf(account, pairs);
  // A success resolves the budget's incident, unless the same append says that it is still spent.
  if (result.status === 'succeeded' && !thresholds.some(({ type }) => type === 'budget.spent'))
    thresholds.push(...reportable(reached, run).map((budget) => spentEvent(budget, 0, run_id, run.runner)));
  const spent = tab.refusal ?? (reached[0] && spentReason(reached[0]));
  return { settled: pairs.map((pair) => settled(account, pair)), thresholds, result, spent };
}

/** However a program takes its 402, the cause is the budget, which has an incident of its own. */
function refusedEnd({ status, failure_class }: AttemptResult, refusal: string | undefined): Partial<AttemptResult> {
  if (refusal === undefined || status === 'lost' || failure_class === 'state') return {};
  return { status: 'failed', failure_class: null, error: refusal, http_status: undefined, credential: undefined };
}

/** A settlement belongs to the period in which it was reserved. */
function costTo({ scope, period }: Budget, pairs: Paired[]): number {
  const periodOf = ({ day, utc_day }: Reservation): string =>
    ({ run: period, day, installation_day: utc_day, installation_month: monthOf(utc_day) })[scope];
  return pairs.reduce((sum, [reservation, { cost }]) => sum + (periodOf(reservation) === period ? cost : 0), 0);
}

function thresholdsOf({ budgets, run, run_id }: Account, pairs: Paired[]): NewEvent[] {
  return reportable(budgets, run)
    .flatMap((budget) => budgetEvents([budget], costTo(budget, pairs), run_id, run.runner))
    .map((event) => ({ ...event, traceparent: run.traceparent }));
}

function settled({ run_id, attempt, run }: Account, [reservation, settlement]: Paired): NewEvent {
  const { runner, traceparent } = run;
  const { call, amount, day, utc_day } = reservation;
  const { outcome, cost, model, tokens } = settlement;
  const amounts = { reserved_usd: dollars(amount), cost_usd: dollars(cost) };
  const data = { run_id, runner, attempt, call, day, utc_day, outcome, ...amounts, model, tokens };
  return { type: 'budget.settled', subject: runner, traceparent, data };
}
