import { eventually } from '#libs/testing';
import { printRuns } from './run-lines';

const ended = (position, data = {}) => ({
  position,
  data: { runner: 'sync', status: 'succeeded', run_id: `run_${position}`, error: null, summary: null, ...data },
});

/** The lines for a feed that gives these events at once. */
async function linesFor(events) {
  const lines = [];
  const stopping = new AbortController();
  let taken = 0;
  async function* follow() {
    try {
      while (taken < events.length) yield events[taken++];
    } finally {
      stopping.abort();
    }
  }
  await printRuns(follow, 0, (line) => lines.push(line), stopping.signal);
  return { lines, taken };
}

it('prints a run with its summary or its error, on one inert line', async () => {
  const { lines } = await linesFor([
    ended(1, { summary: '42 invoices matched' }),
    ended(2, { status: 'failed', summary: 'half done', error: '\u001b[2Jno\nledger' }),
    ended(3),
  ]);
  expect(lines).toEqual([
    'sync succeeded  run_1  42 invoices matched',
    'sync failed  run_2  no ledger',
    'sync succeeded  run_3',
  ]);
});

it('sums up what passes ten lines a second', async () => {
  const { lines } = await linesFor(Array.from({ length: 15 }, (_, n) => ended(n, n === 12 ? { status: 'lost' } : {})));
  expect(lines.slice(9)).toEqual(['sync succeeded  run_9', '… and 5 more runs: 4 succeeded, 1 lost']);
});

it('drops a feed that floods', async () => {
  const { lines, taken } = await linesFor(Array.from({ length: 5000 }, (_, n) => ended(n)));
  expect(taken).toBe(200);
  expect(lines.at(-1)).toMatch('too fast to list');
});

it('resumes after the last run when the feed fails', async () => {
  const stopping = new AbortController();
  const asked = [];
  async function* follow(after) {
    asked.push(after);
    yield ended(8);
    throw new Error('gone');
  }
  const printing = printRuns(follow, 7, () => undefined, stopping.signal);
  await eventually(() => expect(asked.slice(0, 2)).toEqual([7, 8]));
  stopping.abort();
  await printing;
});
