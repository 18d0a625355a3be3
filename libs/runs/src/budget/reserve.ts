import { METER_LIMITS, type NewEvent, type Read } from '#libs/contracts';
import { runStream } from '../run';
import { accountOf, type Account, type OfAttempt } from './account';
import { BUDGET_NAMES, isSpent, reportable, spentEvent, spentReason, type Budget } from './budgets';
import { dollars } from './spend';
import { readTab, type Reservation } from './tab';

/** What is reserved ahead is charged if the attempt is lost, so it is kept to this share of what is free, and a dollar. */
const AHEAD_SHARE = 0.05;
const MOST_AHEAD = 1_000_000;

/** The most that a call can cost, in micro-dollars, as its output limit varies. */
export interface WorstCase {
  input: number;
  /** For each token of the limit, in all the choices that it asks for. */
  per_token: number;
  limit: number;
  /** The lowest limit that it may be sent with. */
  least: number;
}

interface ReserveCall extends OfAttempt {
  call: number;
  model: string;
  worst: WorstCase;
}

interface ReserveAhead extends OfAttempt {
  calls: number[];
  amount: number;
}

export type Verdict =
  | { kind: 'reserved'; reservation: Reservation }
  | { kind: 'refused'; reason: string }
  | { kind: 'wait' }
  | { kind: 'ended' };

/** Rounds up, though not for the noise in a product of floats. */
export const wholeMicros = (amount: number): number => Math.max(0, Math.ceil(amount - 1e-6));

export const costAt = ({ input, per_token }: WorstCase, limit: number): number =>
  wholeMicros(input + per_token * limit);

const freeIn = (budgets: Budget[]): number =>
  Math.min(...budgets.map(({ limit, spent, reserved }) => limit - spent - reserved));

/** Reserves a call's worst case, or refuses it. It appends nothing while the call must wait. */
export function reserveCall(read: Read, command: ReserveCall, now: Date): NewEvent[] {
  const { call, model, worst } = command;
  const account = accountOf(read, command, now);
  if (!account || verdictOn(read, command).kind !== 'wait') return [];
  const { budgets, tab } = account;

  const least = costAt(worst, worst.least);
  const short = budgets.find((budget) => isSpent(budget) || budget.spent + least > budget.limit);
  if (short) return refuse(account, short, model, least);

  // Open reservations may yet come back, so only what is spent is a reason to lower the limit.
  const left = Math.min(...budgets.map(({ limit, spent }) => limit - spent));
  const fits = costAt(worst, worst.limit) <= left;
  const lowered_to = fits ? undefined : Math.max(worst.least, Math.floor((left - worst.input) / worst.per_token));
  const amount = costAt(worst, lowered_to ?? worst.limit);
  if (amount > freeIn(budgets) || tab.open.length >= METER_LIMITS.openReservations) return [];
  return [reserved(account, call, amount, { model, lowered_to })];
}

/** What became of a call. The state says so, and not the event: a commit whose answer was lost still counts. */
export function verdictOn(read: Read, { run_id, attempt, call }: OfAttempt & { call: number }): Verdict {
  const run = read(runStream, run_id);
  if (run.phase !== 'running' || run.attempt !== attempt) return { kind: 'ended' };
  const { open, refusal } = readTab(read, run_id, attempt);
  const reservation = open.find((candidate) => candidate.call === call);
  if (reservation) return { kind: 'reserved', reservation };
  return refusal === undefined ? { kind: 'wait' } : { kind: 'refused', reason: refusal };
}

/** Reserves for calls that have not come yet, as far as there is room to spare. It never refuses. */
export function reserveAhead(read: Read, command: ReserveAhead, now: Date): NewEvent[] {
  const { calls, amount } = command;
  const account = accountOf(read, command, now);
  if (!account) return [];
  const { tab, budgets } = account;
  const isRepeat = tab.open.some(({ call }) => calls.includes(call));
  if (isRepeat || tab.refusal !== undefined || budgets.some((budget) => isSpent(budget))) return [];
  const room = Math.min(freeIn(budgets) * AHEAD_SHARE, MOST_AHEAD);
  const count = Math.min(Math.floor(room / Math.max(amount, 1)), METER_LIMITS.openReservations - tab.open.length);
  return calls.slice(0, Math.max(count, 0)).map((call) => reserved(account, call, amount));
}

function reserved({ run_id, attempt, run, days }: Account, call: number, amount: number, more = {}): NewEvent {
  const { runner, traceparent } = run;
  const data = { run_id, runner, attempt, call, reserved_usd: dollars(amount), ...days, ...more };
  return { type: 'budget.reserved', subject: runner, traceparent, data };
}

function refuse({ run_id, attempt, run, days }: Account, budget: Budget, model: string, least: number): NewEvent[] {
  const { runner, traceparent } = run;
  const spent = { ...spentEvent(budget, 0, run_id, runner), traceparent };
  const reason = isSpent(budget)
    ? spentReason(budget)
    : `${BUDGET_NAMES[budget.scope]} is spent: $${dollars(budget.spent)} of $${dollars(budget.limit)}, ` +
      `and the next call to ${model} could cost $${dollars(least)}`;
  return [
    { type: 'budget.refused', subject: runner, traceparent, data: { ...spent.data, ...days, attempt, reason } },
    ...reportable([budget], run).map(() => spent),
  ];
}
