import { INSTALLATION, LIMITS } from '#libs/contracts';
import { Scenario, definitionOf } from '#libs/testing';
import { NO_TALLY, REVIEW_STREAMS, closePeriod, endOf, periodStream, reviewText } from '.';

const WEEK_MS = 7 * 86_400_000;
const [from, until] = ['2027-03-01T12:00:00.000Z', '2027-03-08T12:00:00.000Z'];

describe('a period', () => {
  it.each([
    ['2027-02-01T00:00:00.000Z', undefined],
    ['2027-03-08T11:59:59.999Z', undefined],
    [until, until],
    ['2027-03-24T00:00:00.000Z', '2027-03-22T12:00:00.000Z'],
  ])('seen at %s has ended at %s', (now, end) => {
    expect(endOf({ from }, WEEK_MS, new Date(now))?.toISOString()).toBe(end);
  });

  it('gets one review, and the next starts where it ended', () => {
    const log = new Scenario(REVIEW_STREAMS, Date.parse(until));
    const review = { from, until, through: 40, text: 'a' };
    expect(log.when(closePeriod, review)).toHaveLength(1);
    expect(log.when(closePeriod, review)).toEqual([]);
    log.when(closePeriod, { from: until, until: 'later', through: 90, text: 'b' });
    expect(log.read(periodStream, INSTALLATION)).toEqual({ from: 'later', after: 90, earlier: 40 });
  });
});

describe('the wording', () => {
  const talliesOf = (byRunner) => new Map(Object.entries(byRunner).map(([k, v]) => [k, { ...NO_TALLY, ...v }]));

  it('puts what needs doing first', () => {
    const credentials = [
      { name: 'far', expires: '2027-03-23' },
      { name: 'near', expires: '2027-03-22', owner: 'ana' },
      { name: 'gone', expires: '2027-03-08' },
      { name: 'lasting' },
    ];
    const text = reviewText({
      from,
      until,
      definitions: [
        definitionOf('calm'),
        definitionOf('idle'),
        definitionOf('sync', { credentials, budget: { per_day_usd: 2 } }),
      ],
      budget: { per_month_usd: 600 },
      tallies: talliesOf({ calm: { runs: 1 }, sync: { runs: 9, failed: 1, refused: 4, retried: 3, cost_usd: 7 } }),
      earlier: talliesOf({ calm: { retried: 2 }, sync: { retried: 1 } }),
      deadLetters: new Map([['sync', 2]]),
      unfinished: { count: 1, oldest: [{ incident_id: 'sync.state.1', subject: 'sync', symptom: 'two\r\nrows' }] },
    });
    expect(text).toBe(`Review of 2027-03-01 12:00 to 2027-03-08 12:00 UTC

10 runs, 1 failed, 3 needed retries.
2 dead letters open.
$7.00 spent, with a budget of $600.00 a month.

Credentials near expiry: 2
- sync: gone expired on 2027-03-08
- sync: near expires on 2027-03-22 (ask ana)

Runbook entries that need a fix or a prevention: 1
- sync: two rows (sync.state.1)

Runners: 3
- sync: 9 runs, 1 failed, 4 refused, 3 needed retries (up from 1), 2 dead letters, $7.00 (50% of its budget)
- idle: 0 runs, 0 needed retries
- calm: 1 run, 0 needed retries (down from 2)`);
  });

  it('stays within an event, and says what it left out', () => {
    const names = Array.from({ length: 5000 }, (_, index) => String(index).padStart(63, 'r'));
    const long = '漢'.repeat(4000);
    const keys = { credentials: [{ name: long, owner: long, expires: '2027-01-01' }], budget: { per_day_usd: 1 } };
    const big = { runs: 1e8, failed: 1e7, refused: 1e7, retried: 1e7, cost_usd: 1e6 };
    const text = reviewText({
      from,
      until,
      definitions: names.map((name) => definitionOf(name, keys)),
      tallies: new Map(names.map((name) => [name, big])),
      earlier: new Map(),
      deadLetters: new Map(names.map((name) => [name, 1e6])),
      unfinished: { count: 5000, oldest: names.map((name) => ({ incident_id: name, subject: name, symptom: long })) },
    });
    expect(Buffer.byteLength(JSON.stringify(text))).toBeLessThan(LIMITS.eventBytes / 2);
    expect(text.match(/and \d+ more/g)).toEqual(['and 4900 more', 'and 4900 more', 'and 4000 more']);
  });
});
