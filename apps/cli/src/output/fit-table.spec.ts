import fc from 'fast-check';
import stringWidth from 'string-width';
import { stripVTControlCharacters } from 'node:util';
import { fitTable } from './fit-table';

const fit = (rows, width, spare = []) => fitTable(rows, width, spare).map(stripVTControlCharacters);
const ROWS = [
  ['RUN', 'STATUS', 'TOOK', 'DETAIL'],
  ['run_0123456789', 'failed', '1.5s', 'the ledger refused the third of five pages'],
  ['run_1', 'succeeded', '-', '-'],
];

it.each([
  [80, ['run_0123456789  failed     1.5s  the ledger refused the third of five pages']],
  [60, ['run_0123456789  failed     1.5s  the ledger refused the thi…']],
  [55, ['run_0123456789  failed     the ledger refused the thir…']],
  [40, ['run_0123456789  failed     1.5s', '  detail: the ledger refused the third …']],
  [10, ['run_0123456789', '  status:…']],
])('fits a row into %d columns', (width, lines) => {
  expect(fit(ROWS, width, ['TOOK']).slice(1, 1 + lines.length)).toEqual(lines);
});

it('gives a row no second line when it has nothing to put there', () => {
  expect(fit(ROWS, 40).at(-1)).toBe('run_1           succeeded  -');
});

it('aligns wide letters by the room that they take', () => {
  const rows = [
    ['KEY', 'ITEM'],
    ['東京', 'a'],
    ['Oslo!', 'b'],
  ];
  expect(fit(rows, 80)).toEqual(['KEY    ITEM', '東京   a', 'Oslo!  b']);
});

it('never passes the width, and keeps each id whole', () => {
  const cell = fc.string({
    unit: fc.constantFrom('a', ' ', 'é', '東', '🙂'),
    minLength: 1,
    maxLength: 50,
    size: 'max',
  });
  const row = fc.tuple(fc.stringMatching(/^[a-z]{1,30}$/), cell, cell, cell);
  const holds = fc.property(fc.array(row), fc.integer({ min: 30, max: 200 }), (rows, width) => {
    const lines = fit([ROWS[0], ...rows], width, ['TOOK']);
    for (const line of lines) expect(stringWidth(line)).toBeLessThanOrEqual(width);
    const ids = lines.filter((line) => !line.startsWith(' ')).map((line) => line.split(' ')[0]);
    expect(ids).toEqual(['RUN', ...rows.map(([id]) => id)]);
  });
  fc.assert(holds, { seed: 1 });
});
