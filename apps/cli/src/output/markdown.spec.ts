import { entriesAsMarkdown } from './markdown';

const entry = {
  incident_id: 'inc_1',
  subject: 'ledger_sync_',
  class: 'state' as const,
  opened_at: '2027-03-01T12:00:00.000Z',
  symptom: 'duplicate rows',
  check: 'midwatch logs run_1',
  fix: null,
  prevention: null,
};

it('marks the parts that nobody has written', () => {
  const text = entriesAsMarkdown([{ ...entry, fix: 'Deleted them.' }]);
  expect(text).toContain('## `ledger_sync_`: `state`, 2027-03-01T12:00:00Z');
  expect(text).toContain('### Fix\n\n```text\nDeleted them.\n```\n\n### Prevention\n\nNot written yet.');
});

it.each([
  ['markup', '<img src=x> [a](b) @all\r\n# Fix', '```text\n<img src=x> [a](b) @all\n# Fix\n```'],
  ['a fence', 'a\n````\n# Fix', '`````text\na\n````\n# Fix\n`````'],
  ['a fence split by a colour code', '``\x1b[0m`', '````text\n```\n````'],
])('keeps %s as text', (_, symptom, block) => {
  expect(entriesAsMarkdown([{ ...entry, symptom }])).toContain(`### Symptom\n\n${block}\n\n### Check`);
});
