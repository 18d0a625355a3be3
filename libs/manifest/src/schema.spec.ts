import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { checkDocument, runbookSchema, STARTER_FILES } from '.';

const schema = runbookSchema();
const fits = new Ajv({ strictTypes: false }).compile(schema);
const read = (file) => readFileSync(join(__dirname, '../../..', file), 'utf8');
const manual = read('docs/runbook.md');
const JOB = 'runner: job\nentrypoint: ./job\n';

it.each([
  read('examples/invoice-reconciler/runbook.yaml'),
  ...Object.values(STARTER_FILES),
  ...[...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text),
])('accepts a shipped or documented file, and its normal form (%#)', (text) => {
  const checked = checkDocument(parse(text), '/jobs/runbook.yaml');
  expect(checked.faults).toBeUndefined();
  expect(fits(parse(text))).toBe(true);
  expect(fits(checked.definition ?? checked.settings)).toBe(true);
});

it.each([
  'runner: job',
  'entrypoint: ./job',
  'runner: two words\nbuiltin: noop',
  'runner: job\nbuiltin: noop\nexternal: true',
  `${JOB}agent: job`,
  `${JOB}shedule: "@daily"`,
  `${JOB}overlap: wait`,
  `${JOB}max_runtime_seconds: soon`,
  `${JOB}env: { MIDWATCH_RUN_ID: x }`,
  `${JOB}alerts: { stopped_after: 0 }`,
  `${JOB}chain: { on_error: [${Array.from({ length: 21 }, (_, index) => `r${index}`).join()}] }`,
  'channels: { a: { type: webhook, url: "http://127.0.0.1" } }',
  'quiet_hours: {}',
])('refuses %j, as the checker does', (text) => {
  expect(fits(parse(text))).toBe(false);
  expect(checkDocument(parse(text), '/jobs/runbook.yaml').kind).toBe('faulty');
});
