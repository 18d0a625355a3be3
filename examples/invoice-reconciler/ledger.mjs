// Money is whole cents, as BigInt, so no sum is ever rounded.
import { InputError } from './csv.mjs';

const AMOUNT = /^(?<sign>-?)(?<whole>\d+|[1-9]\d{0,2}(?:,\d{3})+(?=\.))(?:\.(?<fraction>\d{1,2}))?$/;
const INVOICE_NUMBER = /(?<![a-z])inv(?:oice)?[\s.#:_\p{Pd}]*(?:no[\s.]*)?0*(\d+)/giu;

/** The books contradict themselves, so no result from them can be trusted. */
export class StateError extends Error {}

function centsOf({ where, amount }) {
  const parts = AMOUNT.exec(amount)?.groups;
  if (!parts) throw new InputError(`${where}: cannot read the amount "${amount}". Write it like 1234.50.`);
  return BigInt(parts.sign + parts.whole.replaceAll(',', '') + (parts.fraction ?? '').padEnd(2, '0'));
}

export function formatCents(cents) {
  const digits = String(cents < 0n ? -cents : cents).padStart(3, '0');
  return `${cents < 0n ? '-' : ''}${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** The invoice numbers in a text, however they were typed: INV-1005, inv 1005, Invoice no. 1005. */
function numbersIn(text) {
  return [...new Set([...text.matchAll(INVOICE_NUMBER)].map(([, number]) => number))];
}

function byNumber(invoiceRows) {
  const invoices = new Map();
  for (const row of invoiceRows) {
    const [number] = numbersIn(row.invoice);
    if (!number) throw new InputError(`${row.where}: "${row.invoice}" is no invoice number. Write it like INV-1001.`);
    const first = invoices.get(number);
    if (first) throw new StateError(`Duplicate invoice number ${row.invoice}, at ${first.where} and ${row.where}`);
    invoices.set(number, { ...row, billed: centsOf(row), paid: 0n });
  }
  return invoices;
}

function statusOf({ billed, paid }) {
  if (paid === billed) return 'paid';
  if (paid === 0n) return 'unpaid';
  return paid > billed ? 'overpaid' : 'part-paid';
}

/** Credits each payment to the one invoice that its reference names. The others are left for a person. */
export function reconcile(invoiceRows, paymentRows) {
  const invoices = byNumber(invoiceRows);
  const unmatched = [];
  for (const payment of paymentRows) {
    const [number, another] = numbersIn(payment.reference);
    const invoice = another ? undefined : invoices.get(number);
    if (invoice) invoice.paid += centsOf(payment);
    else unmatched.push({ ...payment, paid: centsOf(payment) });
  }
  return { invoices: [...invoices.values()].map((invoice) => ({ ...invoice, status: statusOf(invoice) })), unmatched };
}
