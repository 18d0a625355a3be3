import type { CloudEvent, EventData } from '#libs/contracts';
import type { Evidence } from '../evidence';
import { BUDGETS, SPENDERS } from '../runbooks';
import { countBy, eventsOf, groupBy, type Findings } from './events';

type Settled = EventData['budget.settled'];

const sum = (amounts: number[]): number => Math.round(amounts.reduce((total, usd) => total + usd, 0) * 1e6) / 1e6;
const costOf = (calls: Settled[]): number => sum(calls.map(({ cost_usd }) => cost_usd));
const nameOf = ({ call, attempt, run_id }: Pick<Settled, 'call' | 'attempt' | 'run_id'>): string =>
  `call ${call} in attempt ${attempt} of ${run_id}`;

/** The provider billed no run more than was counted, what was counted passes no budget, and no reservation is left. */
export function* budgets({ log, bills, spend }: Evidence): Findings {
  const settled = eventsOf(log, 'budget.settled').map(({ data }) => data);
  const byRun = groupBy(settled, ({ run_id }) => run_id);
  for (const [runId, own] of groupBy(bills, ({ run_id }) => run_id)) {
    const [billed, counted] = [sum(own.map(({ usd }) => usd)), costOf(byRun.get(runId) ?? [])];
    if (billed > counted) yield `${runId} was billed $${billed}, and $${counted} is counted`;
  }

  const limited = settled.filter(({ runner }) => runner === SPENDERS[0]);
  yield* within(BUDGETS.run, byRun);
  yield* within(
    BUDGETS.runnerDay,
    groupBy(limited, ({ runner, day }) => `${runner} on ${day}`),
  );
  yield* withinRisingLimit(log);

  const settlements = countBy(settled, nameOf);
  for (const name of eventsOf(log, 'budget.reserved').map(({ data }) => nameOf(data))) {
    if (settlements(name) !== 1) yield `${name} was settled ${settlements(name)} times`;
  }
  if (spend.month.reserved_usd !== 0) yield `$${spend.month.reserved_usd} is still reserved`;
  const month = costOf(settled.filter(({ utc_day }) => utc_day.startsWith(spend.month.period)));
  if (spend.month.spent_usd !== month) yield `the API shows $${spend.month.spent_usd} as spent, and the log $${month}`;
}

/** At each settlement, the day's spend is within the highest limit that the installation had been given by then. */
function* withinRisingLimit(log: CloudEvent[]): Findings {
  let limit = 0;
  const spent = new Map<string, number>();
  for (const { type, data } of eventsOf(log, 'settings.saved', 'budget.settled')) {
    if (type === 'settings.saved') limit = Math.max(limit, data.settings.budget?.per_day_usd ?? 0);
    else {
      const usd = sum([spent.get(data.utc_day) ?? 0, data.cost_usd]);
      spent.set(data.utc_day, usd);
      if (usd > limit) yield `the installation on ${data.utc_day} spent $${usd} of $${limit}`;
    }
  }
}

function* within(limit: number, scopes: Map<string, Settled[]>): Findings {
  for (const [scope, calls] of scopes) if (costOf(calls) > limit) yield `${scope} spent $${costOf(calls)} of $${limit}`;
}
