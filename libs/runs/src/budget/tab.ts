import { NO_IDS, type BudgetDays, type CallTokens, type Fact, type Read, type StreamKind } from '#libs/contracts';
import { micros } from './spend';

export interface Reservation extends BudgetDays {
  call: number;
  amount: number;
  lowered_to?: number;
}

/** What a run's newest metered attempt has reserved and spent, in whole micro-dollars. */
export interface Tab {
  attempt: number;
  open: Reservation[];
  cost: number;
  estimated: number;
  tokens: number;
  /** Why one of its calls was refused. It gets no more. */
  refusal?: string;
}

const EMPTY: Tab = { attempt: 0, open: [], cost: 0, estimated: 0, tokens: 0 };

type TabEvent = Fact<'budget.reserved' | 'budget.settled' | 'budget.refused'>;

const isTabEvent = (event: Fact): event is TabEvent =>
  event.type === 'budget.reserved' || event.type === 'budget.settled' || event.type === 'budget.refused';

export const totalTokens = (tokens?: CallTokens): number =>
  tokens ? tokens.input + tokens.cache_read + tokens.cache_write + tokens.output : 0;

function evolve(before: Tab, event: Fact): Tab {
  if (!isTabEvent(event)) return before;
  const tab = before.attempt === event.data.attempt ? before : { ...EMPTY, attempt: event.data.attempt };
  if (event.type === 'budget.refused') return { ...tab, refusal: event.data.reason };
  if (event.type === 'budget.reserved') {
    const { call, reserved_usd, day, utc_day, lowered_to } = event.data;
    return { ...tab, open: [...tab.open, { call, amount: micros(reserved_usd), day, utc_day, lowered_to }] };
  }
  const { call, outcome, cost_usd, tokens } = event.data;
  return {
    ...tab,
    open: tab.open.filter((reservation) => reservation.call !== call),
    cost: tab.cost + micros(cost_usd),
    estimated: tab.estimated + (outcome === 'estimated' ? micros(cost_usd) : 0),
    tokens: tab.tokens + totalTokens(tokens),
  };
}

/** Apart from the run's own stream, whose snapshot holds its input and would be written again for each call. */
export const tabStream: StreamKind<Tab> = {
  name: 'tab',
  initial: EMPTY,
  idsOf: (event) => (isTabEvent(event) ? [event.data.run_id] : NO_IDS),
  evolve,
};

/** An attempt's tab. Its `attempt` is 0 until a call is reserved or refused. */
export function readTab(read: Read, run_id: string, attempt: number): Tab {
  const tab = read(tabStream, run_id);
  return tab.attempt === attempt ? tab : EMPTY;
}
