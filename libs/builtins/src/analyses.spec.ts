import { OUTPUT_LIMITS } from '#libs/contracts';
import { dedupeAccuracy, recurringAccuracy } from '../test/accuracy';
import { Random } from '../test/random';
import { generateStatement } from '../test/statement';
import { analyse as dedupe, duplicatesIn } from './dedupe/analyse';
import { analyse as recurring } from './recurring-charges/analyse';
import { analyse as rollup } from './rollup/analyse';
import { stage } from './stage';
import { turns } from './turns';

const titles = ({ findings }) => findings.map(({ title }) => title);
const csv = (text) => ({ bytes: Buffer.from(text), format: 'csv' });

describe('recurring_charges', () => {
  const netflix = [
    ['2027-01-31', 'Netflix', 9.99],
    ['2027-03-01', 'NETFLIX.COM 866-579', 9.99],
    ['2027-03-29', 'PAYPAL *NETFLIX', 9.99],
    ['2027-05-02', 'Netflix', 12.99],
    ['2026-04-10', 'Registrar Ltd', 30],
    ['2027-04-14', 'Registrar', 33],
    ['2027-02-03', 'Bakery', 4],
    ['2027-02-20', 'Bakery', 4],
    ['2027-04-11', 'Bakery', 4],
  ].map(([date, vendor, amount]) => ({ date, vendor, amount }));

  it('follows drifting dates, price changes and spellings, and leaves noise out', () => {
    const outcome = recurring({ value: netflix }, {});
    expect(titles(outcome)).toEqual(['Netflix: 12.99 monthly', 'Registrar: 33.00 yearly']);
    expect(outcome.findings[0].body).toContain('Prices: 9.99 from 2027-01-31, 12.99 from 2027-05-02.');
    expect(outcome.summary).toBe('2 recurring charges in 9 payments; 2 active, at 188.88 a year');
  });

  it('keeps its keys when the next charge comes', () => {
    const keys = (value) => recurring({ value }, {}).findings.map(({ key }) => key);
    expect(keys([...netflix, { date: '2027-06-01', vendor: 'NETFLIX', amount: 12.99 }])).toEqual(keys(netflix));
  });

  it("gives the same result for a bank's CSV, in any order", () => {
    const lines = generateStatement(3, 10, 20).map(({ date, vendor, amount }) => ({ date, vendor, amount }));
    const rows = new Random(1)
      .shuffled(lines)
      .map(({ date, vendor, amount }) =>
        [date.split('-').reverse().join('.'), vendor, `${(-amount).toFixed(2).replace('.', ',')} €`].join(';'),
      );
    const saved = csv(`\uFEFFAccount 12;;\r\n;;\r\nDATE;Payee;Amount\r\n${rows.join('\r\n')}\r\n;;\r\n`);
    const clean = recurring({ value: lines.map((line) => ({ ...line, currency: 'EUR' })) }, {});
    expect(clean.produced).toBeGreaterThan(5);
    expect(recurring(saved, {}).findings).toEqual(clean.findings);
  });

  it('does not pass for clean data in which a column is empty', () => {
    expect(() => recurring(csv('date,vendor,amount\n2027-01-01,A,\n'), {})).toThrow('No item has a vendor');
  });

  it('holds its floor of precision and recall', () => {
    const { all, monthly, yearly } = recurringAccuracy(100, 10);
    for (const [{ precision, recall }, floor] of [
      [all, 0.9],
      [monthly, 0.93],
      [yearly, 0.8],
    ]) {
      expect(precision).toBeGreaterThan(0.9);
      expect(recall).toBeGreaterThan(floor);
    }
  });
});

describe('dedupe', () => {
  const settings = { fields: ['title'], threshold: 0.7, same_numbers: true };
  const value = [
    'Fix the broken login page',
    'Invoice 17 from Acme is long overdue',
    '',
    'fix the brokn Login page!',
    'Invoice 18 from Acme is long overdue',
    '',
  ].map((title) => ({ title }));

  it('groups near-duplicates, but neither empty texts nor other numbers', () => {
    expect(dedupe({ value }, settings).findings).toMatchObject([
      { body: '- item 1: Fix the broken login page\n- item 4: fix the brokn Login page!' },
    ]);
    expect(dedupe({ value }, { ...settings, same_numbers: false }).produced).toBe(2);
  });

  it('keeps its key when rows move', () => {
    const key = (items) => dedupe({ value: items }, settings).findings[0].key;
    expect(key([{ title: 'Another' }, ...value.toReversed()])).toBe(key(value));
  });

  it('holds its floor of precision and recall, with few comparisons', () => {
    const { precision, recall, comparisons } = dedupeAccuracy(100, 3000);
    expect(precision).toBeGreaterThan(0.97);
    expect(recall).toBeGreaterThan(0.92);
    expect(comparisons).toBeLessThan(10 * 3000);
  });

  it('compares each of many equal items once', () => {
    const { clusters, comparisons } = duplicatesIn(Array(2000).fill('the same'), settings);
    expect([clusters.map(({ length }) => length), comparisons]).toEqual([[2000], 1999]);
  });
});

describe('rollup', () => {
  const data = csv('Team;Impact;Effort;Users\nWeb;4;1;3\nweb ;2,5;;1\nApp;10;2;1\n');
  const settings = { group_by: ['team'], weights: { impact: 2, effort: -1 }, aggregate: 'sum' };

  it.each([
    [{}, ['App: 18', 'Web: 12']],
    [{ aggregate: 'mean' }, ['App: 18', 'Web: 6']],
    [{ aggregate: 'mean', weight_by: 'users' }, ['App: 18', 'Web: 6.5']],
    [{ weights: {}, top: 1 }, ['Web: 2']],
  ])('scores groups with %j', (more, expected) => {
    expect(titles(rollup(data, { ...settings, ...more }))).toEqual(expected);
  });

  it('says how many values were empty', () => {
    expect(rollup(data, settings).notes).toEqual(['effort is empty in 1 item, and counts as 0 there.']);
  });
});

it('stages no more than a run may, and one message for Slack', () => {
  const findings = Array.from({ length: 1200 }, (_, index) => ({ key: `k${index}`, title: 't', body: 'b' }));
  const { outputs, summary } = stage({ summary: 's', produced: 1200, findings }, ['insight', 'slack'], String);
  expect(outputs).toHaveLength(OUTPUT_LIMITS.perAttempt);
  expect(outputs.filter(({ target }) => target === 'slack')).toHaveLength(1);
  expect(summary).toContain('only the first 999 findings');
});

it('makes work wait for its turn, and lets it leave when it is aborted', async () => {
  const inTurn = turns(1);
  const [aborter, work] = [new AbortController(), jest.fn()];
  let finish;
  const done = new Promise((resolve) => (finish = resolve));
  const first = inTurn(new AbortController().signal, () => done);
  const second = inTurn(aborter.signal, work);
  aborter.abort(new Error('cancelled'));
  await expect(second).rejects.toThrow('cancelled');
  finish('first');
  expect([await first, await inTurn(new AbortController().signal, async () => 'third')]).toEqual(['first', 'third']);
  expect(work).not.toHaveBeenCalled();
});
