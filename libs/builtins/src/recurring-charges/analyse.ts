import { derivedId } from '#libs/contracts';
import { MOST_FINDINGS } from '../analysis';
import { Failure } from '../failure';
import type { Finding, Outcome } from '../job';
import { findField, needField, readTable, textOf, valueAt, type Data, type Wanted } from '../reading';
import { isoDate, readDays } from '../reading/dates';
import { readNumbers } from '../reading/numbers';
import { counted, groupBy } from '../words';
import type { RecurringChargesSettings } from './keys';
import { findSeries, type Charge, type Series } from './series';
import { vendorKeys } from './vendors';

const USUAL_NAMES = {
  vendor: [
    'vendor',
    'merchant',
    'payee',
    'supplier',
    'counterparty',
    'vendor name',
    'merchant name',
    'description',
    'name',
  ],
  date: [
    'date',
    'invoice date',
    'transaction date',
    'booking date',
    'posted date',
    'posting date',
    'paid at',
    'created',
  ],
  amount: ['amount', 'total', 'debit', 'amount paid', 'paid out', 'money out', 'value'],
};
const SHOWN_PRICES = 6;

export interface Payment extends Charge {
  vendor: string;
  currency: string;
  /** Its place among the source's items. */
  index: number;
}

export interface Recurring extends Series<Payment> {
  key: string;
}

export function readPayments(data: Data, settings: RecurringChargesSettings): { payments: Payment[]; notes: string[] } {
  const wanted = (setting: keyof typeof USUAL_NAMES): Wanted => {
    const name = settings[setting];
    return { setting, names: name === undefined ? USUAL_NAMES[setting] : [name] };
  };
  const table = readTable(data, settings.from, [wanted('vendor'), wanted('date'), wanted('amount')]);
  const { items, notes } = table;
  const vendorField = needField(items, wanted('vendor'));
  const days = readDays(table, needField(items, wanted('date')), settings.date_order);
  const amounts = readNumbers(table, needField(items, wanted('amount')), settings.decimal);
  const currencyField = settings.currency
    ? needField(items, { setting: 'currency', names: [settings.currency] })
    : findField(items, ['currency']);
  const balance = amounts.reduce((sum, amount) => sum + Math.sign(amount?.value ?? 0), 0);
  const sign = (settings.charges ?? (balance < 0 ? 'negative' : 'positive')) === 'negative' ? -1 : 1;

  const payments: Payment[] = [];
  let [incomplete, credits] = [0, 0];
  items.forEach((item, index) => {
    const [vendor, day, amount] = [textOf(valueAt(item, vendorField)), days[index], amounts[index]];
    const currency =
      (currencyField && textOf(valueAt(item, currencyField)).normalize().replace(/\.$/, '').toUpperCase()) ||
      amount?.currency ||
      '';
    if (vendor === '' || day === undefined || !amount) incomplete++;
    else if (amount.value * sign <= 0) credits++;
    else payments.push({ vendor: vendor.replace(/\s+/g, ' '), day, amount: amount.value * sign, currency, index });
  });
  if (incomplete > 0 && incomplete === items.length)
    throw new Failure(
      'No item has a vendor, a date and an amount. Name their fields in "vendor", "date" and "amount".',
    );
  if (incomplete > 0) notes.push(`Left out ${counted(incomplete, 'item')} with no vendor, date or amount.`);
  if (credits > 0)
    notes.push(
      `Left out ${counted(credits, 'credit')}: charges are taken to be ${sign < 0 ? 'negative' : 'positive'}.`,
    );
  // Where only some amounts show the one currency, it is that of all.
  const [only, another] = new Set(payments.map(({ currency }) => currency).filter(Boolean));
  if (only && !another) for (const payment of payments) payment.currency = only;
  return { payments, notes };
}

export function findRecurring(payments: Payment[]): Recurring[] {
  const keys = vendorKeys(payments.map(({ vendor }) => vendor));
  return [...groupBy(payments, ({ vendor, currency }) => `${keys.get(vendor)} ${currency}`)].flatMap(([vendor, paid]) =>
    [...groupBy(findSeries(paid), ({ period }) => period.name)].flatMap(([period, alike]) =>
      alike.map((series, ordinal) => ({ ...series, key: derivedId('recurring', vendor, period, ordinal) })),
    ),
  );
}

function money(amount: number, currency: string): string {
  return `${amount.toFixed(2)} ${currency}`.trim();
}

function describe({ key, period, charges }: Recurring, today: number): Finding & { currency: string; yearly: number } {
  const [first, last] = [charges[0], charges.at(-1)] as [Payment, Payment];
  const { currency } = last;
  const spellings = [...groupBy(charges, ({ vendor }) => vendor)].sort(
    ([a, as], [b, bs]) => bs.length - as.length || a.length - b.length,
  );
  const prices = charges.filter(({ amount }, index) => amount !== charges[index - 1]?.amount);
  const varies = prices.length > Math.max(2, charges.length / 2) && period.name !== 'yearly';
  const recent = varies ? charges.slice(-period.perYear) : [last];
  const price = recent.reduce((sum, { amount }) => sum + amount, 0) / recent.length;
  const isActive = today <= last.day + Math.min(2 * period.days, period.days + 45) + period.slack;
  const history = prices
    .slice(-SHOWN_PRICES)
    .map(({ amount, day }) => `${money(amount, currency)} from ${isoDate(day)}`);
  const lines = [
    `${counted(charges.length, 'charge')}, from ${isoDate(first.day)} to ${isoDate(last.day)}.`,
    isActive
      ? `It costs ${money(price * period.perYear, currency)} a year. The next is due around ${isoDate(last.day + Math.round(period.days))}.`
      : `It seems to have ended: the data goes on to ${isoDate(today)}.`,
    ...(prices.length > 1 && !varies ? [`Prices: ${history.join(', ')}.`] : []),
  ];
  const title = `${spellings[0]?.[0]}: ${varies ? 'about ' : ''}${money(price, currency)} ${period.name}${isActive ? '' : ' (ended)'}`;
  return { key, title, body: lines.join('\n'), currency, yearly: isActive ? price * period.perYear : 0 };
}

export function analyse(data: Data, settings: RecurringChargesSettings): Outcome {
  const { payments, notes } = readPayments(data, settings);
  // The data's own last day, so that the same data gives the same result whenever it is read.
  const today = payments.reduce((latest, { day }) => Math.max(latest, day), -Infinity);
  const found = findRecurring(payments)
    .map((series) => describe(series, today))
    .sort((a, b) => b.yearly - a.yearly || (a.key < b.key ? -1 : 1));
  const active = found.filter(({ yearly }) => yearly > 0);
  const totals = [...groupBy(active, ({ currency }) => currency)].map(([currency, some]) =>
    money(
      some.reduce((sum, { yearly }) => sum + yearly, 0),
      currency,
    ),
  );
  const cost = active.length > 0 ? `; ${active.length} active, at ${totals.join(' and ')} a year` : '';
  return {
    summary: `${counted(found.length, 'recurring charge')} in ${counted(payments.length, 'payment')}${cost}`,
    produced: found.length,
    findings: found.slice(0, MOST_FINDINGS).map(({ key, title, body }) => ({ key, title, body })),
    notes,
  };
}
