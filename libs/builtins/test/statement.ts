// Generates a bank statement whose recurring charges are known.
import type { Period } from '../src/recurring-charges/series';
import { Random } from './random';

const DAY_MS = 86_400_000;
const YEAR = 2023;
const [START, END] = [Date.UTC(YEAR, 0, 1), Date.UTC(YEAR + 3, 0, 1)];
const MONTHS = { weekly: 0, monthly: 1, quarterly: 3, yearly: 12 };
const DRIFT_DAYS = { weekly: 1, monthly: 3, quarterly: 5, yearly: 7 };
const MIX = [
  'weekly',
  'quarterly',
  'yearly',
  'yearly',
  'yearly',
  'monthly',
  'monthly',
  'monthly',
  'monthly',
  'monthly',
] as const;

interface Line {
  date: string;
  vendor: string;
  amount: number;
  /** The series that it belongs to, if any. */
  truth?: { series: number; period: Period['name'] };
}

export function generateStatement(seed: number, series = 30, shops = 100): Line[] {
  const random = new Random(seed);
  const lines: Line[] = [];
  const newName = (): string =>
    [random.word(random.between(2, 3)), random.pick(['', '', 'cloud', 'market', 'media', 'energy', random.word(2)])]
      .join(' ')
      .trim()
      .replace(/\b\w/g, (letter) => letter.toUpperCase());
  const spelled = (name: string): string =>
    random.chance(0.6)
      ? name
      : random.pick([
          name.toUpperCase(),
          `${name}, Inc.`,
          `PAYPAL *${name.replaceAll(' ', '').toUpperCase()}`,
          `${name.replaceAll(' ', '')}.com`,
          `${name} #${random.between(1000, 99_999)}`,
          `POS DEBIT ${name.toUpperCase()} ${random.word(2).toUpperCase()}`,
          name.slice(0, 12).toUpperCase(),
        ]);
  const add = (time: number, name: string, amount: number, truth?: Line['truth']): void => {
    const date = new Date(time).toISOString().slice(0, 10);
    if (time >= START && time < END)
      lines.push({ date, vendor: spelled(name), amount: Number(amount.toFixed(2)), truth });
  };
  const purchases = (name: string, count: number, price: () => number): void => {
    for (let made = 0; made < count; made++) add(START + random.next() * (END - START), name, price());
  };

  for (let number = 0; number < series; number++) {
    const [name, period] = [newName(), random.pick(MIX)];
    const varies = period !== 'yearly' && random.chance(0.2);
    const [month, day] = [random.between(0, 11), random.between(1, 28)];
    const count = period === 'yearly' ? random.between(2, 3) : random.between(4, period === 'weekly' ? 100 : 36);
    let price = random.between(3, 200) - 0.01;
    for (let index = 0; index < count; index++) {
      if (random.chance(period === 'yearly' ? 0.3 : 0.05))
        price = Math.ceil(price * (1.05 + random.next() * 0.2)) - 0.01;
      if (period !== 'yearly' && random.chance(0.04)) continue;
      const due = Date.UTC(YEAR, month + index * MONTHS[period], day + (period === 'weekly' ? 7 * index : 0));
      const time = due + random.between(-DRIFT_DAYS[period], DRIFT_DAYS[period]) * DAY_MS;
      add(time, name, varies ? price * (0.7 + random.next() * 0.6) : price, { series: number, period });
    }
    if (random.chance(0.2)) purchases(name, random.between(1, 30), () => 2 + random.next() * 150);
    if (random.chance(0.1)) purchases(name, 1, () => -price);
  }
  for (let shop = 0; shop < shops; shop++) {
    const usual = random.between(4, 150);
    const menu = Array.from({ length: random.between(2, 8) }, () => random.between(3, 30) - 0.5);
    const price = random.chance(0.3) ? () => random.pick(menu) : () => usual * (0.3 + random.next() * 1.7);
    purchases(newName(), Math.floor(150 ** (random.next() ** 2)), price);
  }
  return lines.sort((a, b) => a.date.localeCompare(b.date));
}
