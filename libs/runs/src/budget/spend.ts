import {
  INSTALLATION,
  NO_IDS,
  type BudgetDays,
  type BudgetScope,
  type Fact,
  type KeptSpend,
  type StreamKind,
} from '#libs/contracts';

/** The newest day and month, in whole micro-dollars. */
export interface Spend {
  day: string;
  in_day: number;
  in_month: number;
  reserved_day?: number;
  reserved_month?: number;
  /** The limit under which a call was refused. */
  refused_day?: number;
  refused_month?: number;
}

export const micros = (usd: number): number => Math.round(usd * 1e6);
export const dollars = (amount: number): number => amount / 1e6;
export const monthOf = (day: string): string => day.slice(0, 7);

/** Making a format is far slower than using it. */
const formats = new Map<string, Intl.DateTimeFormat>();

export function dayIn(timeZone: string, time: Date): string {
  // Swedish is the locale that writes ISO dates.
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone });
  formats.set(timeZone, format);
  return format.format(time);
}

/** A clock that is behind adds to the newest day, and never takes the spend back to an older one. */
export function spendOn(day: string, spend: Spend): Spend {
  if (day <= spend.day) return spend;
  if (monthOf(day) !== monthOf(spend.day)) return { day, in_day: 0, in_month: 0 };
  const { in_month, reserved_month, refused_month } = spend;
  return { day, in_day: 0, in_month, reserved_month, refused_month };
}

/** A metered attempt's cost was counted call by call. */
function reportedCost(event: Fact): number {
  const isEnd = event.type === 'runner.completed' || event.type === 'run.requeued';
  return isEnd && event.data.estimated_usd === undefined ? micros(event.data.cost_usd) : 0;
}

/** What belongs to a period that is over changes nothing. */
function add(spend: Spend, day: string, cost: number, reserved: number): Spend {
  const after = { ...spend };
  if (day === spend.day) {
    after.in_day += cost;
    after.reserved_day = (spend.reserved_day ?? 0) + reserved;
  }
  if (monthOf(day) === monthOf(spend.day)) {
    after.in_month += cost;
    after.reserved_month = (spend.reserved_month ?? 0) + reserved;
  }
  return after;
}

interface Ledger {
  name: string;
  idOf(event: Fact): string;
  day: keyof BudgetDays;
  reportedDay(event: Fact): string;
  refusals: Partial<Record<BudgetScope, 'refused_day' | 'refused_month'>>;
}

function spendStream(ledger: Ledger): StreamKind<Spend> {
  const counts = (event: Fact): boolean =>
    event.type === 'budget.reserved' ||
    event.type === 'budget.settled' ||
    (event.type === 'budget.refused' ? event.data.scope in ledger.refusals : reportedCost(event) > 0);
  return {
    name: ledger.name,
    initial: { day: '', in_day: 0, in_month: 0 },
    idsOf: (event) => (counts(event) ? [ledger.idOf(event)] : NO_IDS),
    evolve(before, event) {
      switch (event.type) {
        case 'budget.reserved': {
          const day = event.data[ledger.day];
          return add(spendOn(day, before), day, 0, micros(event.data.reserved_usd));
        }
        case 'budget.settled':
          return add(before, event.data[ledger.day], micros(event.data.cost_usd), -micros(event.data.reserved_usd));
        case 'budget.refused': {
          const field = ledger.refusals[event.data.scope] as string;
          return { ...spendOn(event.data[ledger.day], before), [field]: micros(event.data.limit_usd) };
        }
        default: {
          const spend = spendOn(ledger.reportedDay(event), before);
          return add(spend, spend.day, reportedCost(event), 0);
        }
      }
    },
  };
}

const utcDayOf = ({ time }: Fact): string => time.slice(0, 10);

/** A runner's days follow its time zone. */
export const runnerSpendStream = spendStream({
  name: 'spend',
  idOf: ({ subject }) => subject,
  day: 'day',
  reportedDay: (event) => ('budget_day' in event.data ? event.data.budget_day : undefined) ?? utcDayOf(event),
  refusals: { day: 'refused_day' },
});

const totalSpend = spendStream({
  name: 'total_spend',
  idOf: () => INSTALLATION,
  day: 'utc_day',
  reportedDay: utcDayOf,
  refusals: { installation_day: 'refused_day', installation_month: 'refused_month' },
});

/** All that the installation's spend needs of an event, for the tombstone that takes its place. */
export function spendIn(event: Fact): KeptSpend | undefined {
  if (event.type === 'event.erased') return event.data.spend;
  if (installationSpendStream.idsOf(event).length === 0) return undefined;
  const { utc_day, cost_usd, reserved_usd, scope, limit_usd } = event.data as Omit<KeptSpend, 'of'>;
  return { of: event.type, utc_day, cost_usd, reserved_usd, scope, limit_usd };
}

/** A tombstone counts as the event did that it replaced. */
function asSpent(event: Fact): Fact {
  if (event.type !== 'event.erased' || !event.data.spend) return event;
  const { of: type, ...data } = event.data.spend;
  return { ...event, type, data } as Fact;
}

/** What is imported was spent by another installation. */
export const installationSpendStream: StreamKind<Spend> = {
  ...totalSpend,
  idsOf: (event) => (event.imported ? NO_IDS : totalSpend.idsOf(asSpent(event))),
  evolve: (spend, event, id) => totalSpend.evolve(spend, asSpent(event), id),
};
