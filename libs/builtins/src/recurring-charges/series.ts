// Finds the series among one vendor's charges: first those with a fixed price, followed through its changes, and then
// those whose amount varies.
import { groupBy } from '../words';

export interface Charge {
  day: number;
  /** Above zero. */
  amount: number;
}

export interface Period {
  name: 'weekly' | 'monthly' | 'quarterly' | 'yearly';
  days: number;
  perYear: number;
  /** How many days a gap may be off. */
  slack: number;
  /** The fewest charges that make a series: with one price, and with any. */
  fixed: number;
  varying: number;
}

export interface Series<Of extends Charge = Charge> {
  period: Period;
  charges: Of[];
}

const PERIODS: Period[] = [
  { name: 'weekly', days: 7, perYear: 52, slack: 2, fixed: 5, varying: 8 },
  { name: 'monthly', days: 30.44, perYear: 12, slack: 7, fixed: 3, varying: 5 },
  { name: 'quarterly', days: 91.3, perYear: 4, slack: 11, fixed: 3, varying: 4 },
  { name: 'yearly', days: 365.25, perYear: 1, slack: 15, fixed: 2, varying: 2 },
];
/** A series must be this share of the charges that it was picked from, or chance could have made it. */
const SHARE = 0.7;
/** The most that a price may change at once; that a varying bill may; and that a varying yearly one may. */
const RATIO = { change: 1.5, varying: 3, yearly: 1.3 };
const CANDIDATES = 8;
const MOST_VARYING = 10;

const ratioOf = (a: Charge, b: Charge): number => Math.max(a.amount / b.amount, b.amount / a.amount);

/** The index of the first of some sorted charges that is on or after a day. */
function firstFrom(charges: Charge[], day: number): number {
  let [low, high] = [0, charges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((charges[middle] as Charge).day < day) low = middle + 1;
    else high = middle;
  }
  return low;
}

function around<Of extends Charge>(charges: Of[], day: number, slack: number, most: number): Of[] {
  const from = firstFrom(charges, day - slack);
  return charges.slice(from, from + most).filter((charge) => charge.day <= day + slack);
}

/** The best chain whose gaps are one period, or two where a charge was skipped. */
function bestChain<Of extends Charge>(charges: Of[], period: Period, mostRatio: number): Of[] {
  type Link = { charge: Of; score: number; steps: number; before?: Link };
  const links = new Map<Of, Link>();
  let best: Link | undefined;
  for (const charge of charges) {
    let link: Link = { charge, score: 0, steps: 0 };
    for (const periods of [1, 2]) {
      const due = charge.day - periods * period.days;
      for (const other of around(charges, due, period.slack, CANDIDATES)) {
        const before = links.get(other) as Link;
        const score = before.score + (periods === 1 ? 1 : 0.3) - (0.2 * Math.abs(other.day - due)) / period.slack;
        if (score > link.score && ratioOf(charge, other) <= mostRatio)
          link = { charge, score, before, steps: before.steps + periods };
      }
    }
    links.set(charge, link);
    if (!best || link.score > best.score) best = link;
  }
  const chain: Of[] = [];
  for (let link = best; link; link = link.before) chain.push(link.charge);
  const skipped = (best?.steps ?? 0) - (chain.length - 1);
  return skipped <= chain.length / 4 ? chain.reverse() : [];
}

/** The first period in which the charges make a series. */
function seriesIn<Of extends Charge>(
  charges: Of[],
  least: (period: Period) => number,
  mostRatio: (period: Period) => number,
): Series<Of> | undefined {
  for (const period of PERIODS) {
    if (charges.length < least(period)) continue;
    const chain = bestChain(charges, period, mostRatio(period));
    if (chain.length < least(period)) continue;
    // A long chain is no accident, so only what lies within it counts against it.
    const within = firstFrom(charges, (chain.at(-1) as Of).day + 1) - firstFrom(charges, (chain[0] as Of).day);
    if (chain.length >= SHARE * (chain.length >= 2 * least(period) + 2 ? within : charges.length))
      return { period, charges: chain };
  }
  return undefined;
}

/** Follows a series forwards (1) or backwards (-1) through changes of price, and takes its charges out of `free`. */
function extend<Of extends Charge>(
  { period, charges }: Series<Of>,
  direction: 1 | -1,
  all: Of[],
  free: Set<Of>,
  isCrowded: boolean,
): void {
  const after = (last: Charge, periods: number): Of[] =>
    around(all, last.day + direction * periods * period.days, period.slack, 8 * CANDIDATES).filter(
      (charge) => free.has(charge) && ratioOf(charge, last) <= RATIO.change,
    );
  // Among many purchases one is always near the day, so a new price must also come again.
  const repeats = (charge: Of): boolean =>
    [...after(charge, 1), ...after(charge, 2)].some(({ amount }) => amount === charge.amount);
  if (direction < 0) charges.reverse();
  for (let last = charges.at(-1); last;) {
    const from = last;
    const fits = (charge: Of): boolean => !isCrowded || charge.amount === from.amount || repeats(charge);
    const closest = (periods: number): Of | undefined =>
      after(from, periods)
        .filter(fits)
        .sort((a, b) => ratioOf(a, from) - ratioOf(b, from))[0];
    last = closest(1) ?? closest(2);
    if (last && free.delete(last)) charges.push(last);
  }
  if (direction < 0) charges.reverse();
}

export function findSeries<Of extends Charge>(unsorted: Of[]): Series<Of>[] {
  // Several equal charges on one day, such as seats, are one point of a series.
  const distinct = new Map(unsorted.map((charge) => [`${charge.day} ${charge.amount}`, charge]));
  const all = [...distinct.values()].sort((a, b) => a.day - b.day || a.amount - b.amount);
  const free = new Set(all);
  const found: Series<Of>[] = [];
  const take = (series: Series<Of>): void => {
    for (const charge of series.charges) free.delete(charge);
    found.push(series);
  };

  for (const priced of [...groupBy(all, ({ amount }) => amount).values()].sort((a, b) => b.length - a.length)) {
    const charges = priced.filter((charge) => free.has(charge));
    const others = free.size - charges.length;
    const needed = (period: Period): number => period.fixed + (others > 6 ? 1 : 0) + (others > 200 ? 1 : 0);
    const series = seriesIn(charges, needed, () => 1);
    if (!series) continue;
    take(series);
    const span = ((all.at(-1) as Of).day - (all[0] as Of).day) / series.period.days;
    for (const direction of [1, -1] as const) extend(series, direction, all, free, others > span + 2);
  }
  for (let round = 0; round < MOST_VARYING; round++) {
    const series = seriesIn(
      [...free],
      ({ varying }) => varying,
      ({ name }) => (name === 'yearly' ? RATIO.yearly : RATIO.varying),
    );
    if (!series) break;
    take(series);
  }
  return found.sort((a, b) => (a.charges[0] as Of).day - (b.charges[0] as Of).day);
}
