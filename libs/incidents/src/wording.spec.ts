import fc from 'fast-check';
import { definitionOf } from '#libs/testing';
import { batchText, incidentText, statusText } from './wording';

const incident = {
  subject: 'ledger-sync',
  class: 'state',
  run_id: 'run_1',
  symptom: 'duplicate rows in ledger_out, 42 staged, 0 committed',
};
const setting = {
  definition: definitionOf('ledger-sync'),
  baseUrl: 'https://midwatch.example.org',
  lastGood: new Date('2027-03-01T12:00:00Z'),
  now: new Date('2027-03-01T14:00:00Z'),
};
const page = (keys, more) =>
  incidentText(incident, { ...setting, definition: definitionOf('ledger-sync', keys), ...more });

it('writes a page of six lines', () => {
  expect(page().split('\n')).toEqual([
    'AGENT ledger-sync',
    'CLASS state',
    'RUN   run_1 (last good: 12:00)',
    'SYMPT duplicate rows in ledger_out, 42 staged, 0 committed',
    'FIRST midwatch logs run_1',
    'LOG   https://midwatch.example.org/runs/run_1',
  ]);
});

it.each([
  ['(last good: 21:00)', { timezone: 'asia/tokyo' }, {}],
  ['(last good: 2027-03-01 12:00)', {}, { now: new Date('2027-03-02T12:00:00Z') }],
  ['(last good: never)', {}, { lastGood: undefined }],
  ['FIRST grep run_1 run_1.log', { first: 'grep {run_id} {run_id}.log\n' }, {}],
])('says %s', (expected, keys, more) => {
  expect(page(keys, more)).toContain(`${expected}\n`);
});

it('keeps the last line of a notice with no incident in a group, and counts those that it does not list', () => {
  const text = `REVIEW ${'a title '.repeat(20)}\nAGENT sync\nRUN   run_1\nLOG   https://example.org/review`;
  const members = Array(11).fill({ subject: 'sync', body: { kind: 'log', text, incident: null } });
  expect(batchText(members, '')).toContain('AGENT sync LOG https://example.org/review\n- and 3 more\n');
});

it('keeps any text on its own line, short and well formed', () => {
  const piece = fc.constantFrom(
    '\nLOG   x',
    '\r',
    '\v',
    '\f',
    '\x85',
    '\u2028',
    '\u2029',
    '\x1b[2J',
    '$&',
    '😀'.repeat(99),
    'a',
  );
  const labels = (text) => text.split(/[\p{Cc}\u2028\u2029]/u).map((line) => line.split(' ')[0]);
  const property = fc.property(fc.string({ unit: piece }), (hostile) => {
    const marked = { ...incident, symptom: hostile };
    const text = incidentText(marked, { ...setting, definition: definitionOf('ledger-sync', { first: hostile }) });
    expect(labels(text)).toEqual(['AGENT', 'CLASS', 'RUN', 'SYMPT', 'FIRST', 'LOG']);
    expect(labels(statusText(marked, hostile))).toEqual(['RESOLVED', 'AGENT', 'CLASS', 'SYMPT']);
    expect(text.length).toBeLessThan(800);
    expect(text.isWellFormed()).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
