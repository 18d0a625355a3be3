import { Scenario } from '#libs/testing';
import { gateStream, runStream } from '#libs/runs';
import { COLLECTION_STREAMS, commitPage, readCursor, TwoWorkers } from '.';

const of = { run_id: 'run_1', runner: 'sync' };
const page = {
  ...of,
  attempt: 1,
  collection: 'c',
  source: 's',
  items: [],
  from: null,
  cursor: null,
  checkpoint: false,
};
const a = { key: 'a', item: { x: 1, y: 2 } };
let log;

const start = (run_id, attempt) =>
  log.given({ type: 'run.started', subject: 'sync', data: { ...of, run_id, attempt } });
const queue = (run_id) => log.given({ type: 'run.queued', subject: 'sync', data: { ...of, run_id, pool: 'default' } });

beforeEach(() => {
  log = new Scenario([...COLLECTION_STREAMS, runStream, gateStream], 0);
  queue('run_1');
  start('run_1', 1);
});

it('appends only new and changed items, with their cursor', () => {
  log.when(commitPage, { ...page, items: [a, { key: 'b', item: {} }], cursor: '2' });
  const items = [
    { key: 'a', item: { y: 2, x: 1 } },
    { key: 'b', item: { z: 1 } },
    { key: 'c', item: {} },
  ];
  expect(log.when(commitPage, { ...page, items, from: '2', cursor: '3' })).toMatchObject([
    { data: { items: items.slice(1), added: 1, cursor: '3' } },
  ]);
  expect([readCursor(log.read, 'sync', 's'), readCursor(log.read, 'sync', 'other')]).toEqual(['3', null]);
});

it('appends nothing for a page that is repeated after an outage', () => {
  const command = { ...page, items: [a], cursor: '2', checkpoint: true };
  log.when(commitPage, command);
  expect(log.when(commitPage, command)).toEqual([]);
});

it('stores the cursor of an unchanged page only at a checkpoint', () => {
  expect(log.when(commitPage, { ...page, cursor: '2' })).toEqual([]);
  expect(log.when(commitPage, { ...page, cursor: '2', checkpoint: true })).toHaveLength(1);
});

it('fences an attempt that was replaced, and one whose run has ended', () => {
  start('run_1', 2);
  expect(() => log.when(commitPage, { ...page, items: [a] })).toThrow('Attempt 1 of run_1 is over');
  log.given({ type: 'runner.completed', subject: 'sync', data: { ...of, attempt: 2, status: 'lost' } });
  expect(() => log.when(commitPage, { ...page, attempt: 2, items: [a] })).toThrow('Attempt 2 of run_1 is over');
});

it('writes nothing for a frozen runner', () => {
  log.given({ type: 'runner.frozen', subject: 'sync', data: { ...of, symptom: 'drift' } });
  expect(() => log.when(commitPage, { ...page, items: [a] })).toThrow('frozen');
});

it('notices two workers on one cursor', () => {
  queue('run_2');
  start('run_2', 1);
  log.when(commitPage, { ...page, items: [a], cursor: '2' });
  expect(() => log.when(commitPage, { ...page, run_id: 'run_2', items: [a], cursor: '2' })).toThrow(TwoWorkers);
});
