import { filterWarnings } from './filter-warnings';

it.each([
  [
    'runner.completed',
    { status: ['succeeded', 'success'] },
    /status of runner.completed is never "success".*succeeded/,
  ],
  ['runner.completed', { failure_class: 'crash' }, /never "crash".*model/],
  ['runner.completed', { runer: 'sync' }, /"runer", which the data of runner.completed never has.* runner,/],
  ['work_item.created', { 'data.runner': 'sync' }, /asks for "data"/],
  ['dead_letter.recorded', { kind: 'items' }, /Use one of item, message, notice/],
])('warns that %s never passes %j', (event, filter, warning) => {
  expect(filterWarnings({ event, filter })).toEqual([expect.stringMatching(warning)]);
});

it.each([
  [
    'runner.completed',
    { status: ['failed', 'lost'], failure_class: null, runner: 'sync', exit_code: 3, dry_run: null },
  ],
  ['incident.opened', { 'incident.class': 'state' }],
  ['dead_letter.recorded', { kind: 'item', 'item.invoice': 17, service: 'alerter' }],
  ['run.delay_ended', { runner: 'sync' }],
])('has no warning for %s with %j', (event, filter) => {
  expect(filterWarnings({ event, filter })).toEqual([]);
});
