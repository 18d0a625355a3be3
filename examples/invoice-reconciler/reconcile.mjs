// Usage: node reconcile.mjs [INVOICES.csv [PAYMENTS.csv]]
import { appendFileSync, lstatSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError, readTable, textCell } from './csv.mjs';
import { formatCents, reconcile, StateError } from './ledger.mjs';

const shipped = (name) => fileURLToPath(new URL(`data/${name}`, import.meta.url));

/** Tells Midwatch how the run is going. This is all that a job needs in order to report. */
function report(line) {
  if (process.env.MIDWATCH_REPORT) appendFileSync(process.env.MIDWATCH_REPORT, `${JSON.stringify(line)}\n`);
}

function outputFolder() {
  const chosen = process.env.OUTPUT_DIR;
  const folder = resolve(chosen || join(tmpdir(), `invoice-reconciler-${process.getuid()}`));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Anyone can make a folder of this name in the shared temp folder.
  if (!chosen && lstatSync(folder).uid !== process.getuid()) {
    throw new InputError(`${folder} belongs to another user. Set OUTPUT_DIR to a folder of your own.`);
  }
  return folder;
}

function writeResult(rows) {
  const lines = rows.map(({ status, reference, party, billed, paid }) =>
    [...[status, reference, party].map(textCell), ...[billed, paid, billed - paid].map(formatCents)].join(),
  );
  const file = join(outputFolder(), 'reconciliation.csv');
  // Renaming means that a reader never sees half a file.
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, ['status,reference,party,billed,paid,balance', ...lines, ''].join('\n'));
  renameSync(draft, file);
  return file;
}

function printExceptions(rows) {
  const print = (status, reference, party, ...amounts) => {
    const texts = [status.padEnd(10), reference.padEnd(17), party.padEnd(25)];
    console.log([...texts, ...amounts.map((amount) => amount.padStart(10))].join(' '));
  };
  print('status', 'reference', 'party', 'billed', 'paid', 'balance');
  for (const { status, reference, party, billed, paid } of rows.filter((row) => row.status !== 'paid')) {
    print(status, reference, party, ...[billed, paid, billed - paid].map(formatCents));
  }
}

function summarise(invoices, unmatched) {
  const counts = ['paid', 'part-paid', 'overpaid', 'unpaid'].map(
    (status) => `${invoices.filter((invoice) => invoice.status === status).length} ${status}`,
  );
  const owed = invoices.reduce((sum, { billed, paid }) => (billed > paid ? sum + billed - paid : sum), 0n);
  return `${invoices.length} invoices: ${counts.join(', ')}; ${formatCents(owed)} outstanding; unmatched payments: ${unmatched.length}`;
}

function main(invoicesFile = shipped('invoices.csv'), paymentsFile = shipped('payments.csv')) {
  const invoiceRows = readTable(invoicesFile, ['invoice', 'customer', 'amount']);
  const paymentRows = readTable(paymentsFile, ['payer', 'reference', 'amount']);
  report({ heartbeat: `read ${invoiceRows.length} invoices and ${paymentRows.length} payments` });

  const { invoices, unmatched } = reconcile(invoiceRows, paymentRows);
  const rows = [
    ...invoices.map((invoice) => ({ ...invoice, reference: invoice.invoice, party: invoice.customer })),
    ...unmatched.map((payment) => ({ ...payment, status: 'unmatched', party: payment.payer, billed: 0n })),
  ];
  const file = writeResult(rows);
  const summary = summarise(invoices, unmatched);
  printExceptions(rows);
  console.log(`\n${summary}\nWrote ${file}`);
  report({ produced: invoices.length });
  report({ summary });
}

try {
  main(...process.argv.slice(2));
} catch (error) {
  if (!(error instanceof InputError || error instanceof StateError || error.syscall)) throw error;
  console.error(error.message);
  report({ error: { class: error instanceof StateError ? 'state' : 'unknown', symptom: error.message } });
  process.exitCode = 1;
}
