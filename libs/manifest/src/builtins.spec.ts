import { Place } from '#libs/file-keys';
import { checkBuiltinSettings } from './builtins';

function check(builtin, settings) {
  const place = new Place('/jobs/runbook.yaml', '/jobs', 'with');
  return { settings: checkBuiltinSettings(builtin, settings, place), faults: place.faults };
}

it('fills in defaults, and makes paths absolute', () => {
  expect(check('sync', { collection: 'Payments', file: 'a.csv', delimiter: 'tab' })).toEqual({
    settings: { collection: 'payments', file: '/jobs/a.csv', delimiter: '\t', key: ['id'], timeout: 60 },
    faults: [],
  });
});

it.each([
  ['noop', { url: 'x' }, 'with'],
  ['http', undefined, 'with.url'],
  ['http', { url: 'https://example.org', method: 'GET', body: 'x' }, 'with.method'],
  ['http', { url: 'https://example.org', headers: { 'a b': 'x' } }, 'with.headers.a b'],
  ['sync', { collection: 'c' }, 'with'],
  ['sync', { collection: 'c', file: 'a.csv', paging: { type: 'page' } }, 'with.paging'],
  ['sync', { collection: 'c', url: 'https://example.org', paging: { type: 'page', next: 'n' } }, 'with.paging.next'],
  ['dedupe', { fields: 'title', threshold: 70 }, 'with.threshold'],
  ['rollup', { group_by: 'team', weights: { impact: 'high' } }, 'with.weights.impact'],
  ['recurring_charges', { from: { collection: 'c', file: 'a.csv' } }, 'with.from.file'],
  ['recurring_charges', { vendr: 'payee' }, 'with.vendr'],
])('refuses %s with %j at %s', (builtin, settings, field) => {
  expect(check(builtin, settings).faults).toEqual([expect.objectContaining({ field, fix: expect.any(String) })]);
});
