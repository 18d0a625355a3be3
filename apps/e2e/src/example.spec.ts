import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const example = join(__dirname, '../../../examples/invoice-reconciler');
const invoices = readFileSync(join(example, 'data/invoices.csv'), 'utf8');
const payments = readFileSync(join(example, 'data/payments.csv'), 'utf8');
const SUMMARY = '24 invoices: 18 paid, 2 part-paid, 1 overpaid, 3 unpaid; 15732.65 outstanding; unmatched payments: 1';

let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'midwatch-example-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function reconcile(...tables) {
  const files = tables.map((table, index) => {
    writeFileSync(join(folder, `${index}.csv`), table);
    return `${index}.csv`;
  });
  const env = { OUTPUT_DIR: 'out', MIDWATCH_REPORT: 'report' };
  const run = spawnSync(process.execPath, [join(example, 'reconcile.mjs'), ...files], { cwd: folder, env });
  const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : []);
  return {
    status: run.status,
    stdout: String(run.stdout),
    stderr: String(run.stderr),
    reported: linesOf(join(folder, 'report')).map((line) => JSON.parse(line)),
    rows: linesOf(join(folder, 'out/reconciliation.csv')),
  };
}

it('reconciles the files that it ships', () => {
  const { status, stdout, reported, rows } = reconcile();
  expect(status).toBe(0);
  expect(stdout).toContain(SUMMARY);
  expect(reported).toEqual([{ heartbeat: 'read 24 invoices and 24 payments' }, { produced: 24 }, { summary: SUMMARY }]);
  expect(rows).toContain('paid,INV-1005,"The ""Eelbrook"" Bindery",912.10,912.10,0.00');
  expect(rows.filter((row) => !row.startsWith('paid,'))).toEqual([
    'status,reference,party,billed,paid,balance',
    'part-paid,INV-1006,Fennowick Optics,3300.00,1000.00,2300.00',
    'overpaid,INV-1007,Gorsehollow Dairy,564.99,565.99,-1.00',
    'unpaid,INV-1012,Larkenfold Textiles,738.65,0.00,738.65',
    'part-paid,INV-1015,Nettlecombe Marine,5875.00,5850.00,25.00',
    'unpaid,INV-1022,"Brindlecote Mills, Inc.",11980.00,0.00,11980.00',
    'unpaid,INV-1024,Thistlewain Cycles,689.00,0.00,689.00',
    'unmatched,October services,UMBERFIELD HOLDINGS,0.00,450.00,-450.00',
  ]);
});

it('reads them the same as a spreadsheet saves them', () => {
  const saved = (text) => `\uFEFF${text.replace('amount', 'Amount ').replaceAll('\n', '\r\n,,,\r\n\r\n')}`;
  expect(reconcile(saved(invoices), saved(payments)).stdout).toContain(SUMMARY);
});

it('reports a duplicate invoice number as a state error, and writes nothing', () => {
  const { status, reported, rows } = reconcile(`${invoices}inv 1003,Café Quillon,,,1.00\n`);
  expect(status).toBe(1);
  expect(reported.at(-1)).toEqual({
    error: { class: 'state', symptom: 'Duplicate invoice number inv 1003, at 0.csv:4 and 0.csv:26' },
  });
  expect(rows).toEqual([]);
});

it('leaves a payment for two invoices to a person, and writes no formula', () => {
  const { rows } = reconcile(invoices, 'payer,reference,amount\n=1+1,@INV-1001 and INV-1013,4050\n');
  expect(rows.at(-1)).toBe("unmatched,'@INV-1001 and INV-1013,'=1+1,0.00,4050.00,-4050.00");
});

it.each([
  ['invoice,customer,amount\nINV-1,"A\nB",1\nINV-2,C,"1,234"', '0.csv:4: cannot read the amount "1,234"'],
  ['invoice,customer,amount\nINV-1,A,1,50', '0.csv:2: the row has 4 fields'],
  ['invoice,customer,amount\nINV-1,"A,1', '0.csv:2: a quoted field does not end'],
  ['invoice;customer;amount', 'separated by commas'],
  [Buffer.from(invoices, 'latin1'), 'not UTF-8'],
])('says what it cannot read (%#)', (table, message) => {
  expect(reconcile(table)).toMatchObject({ status: 1, stderr: expect.stringContaining(message), rows: [] });
});
