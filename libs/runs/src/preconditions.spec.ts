import fc from 'fast-check';
import { NO_PROGRESS } from '#libs/contracts';
import { definitionOf, Scenario } from '#libs/testing';
import {
  RUN_STREAMS,
  applyDefinitions,
  cancelRun,
  endAttempt,
  endDelay,
  hashOf,
  keyFor,
  killRunner,
  observeFlag,
  parseKeyExpression,
  readSettings,
  reviveRunner,
  startAttempt,
  takeSlots,
  triggerRun,
  unfreezeRunner,
} from '.';

const runner = 'sync';
const by = 'owner';
const SUCCESS = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
const failure = (failure_class, more = {}) => ({ ...SUCCESS, status: 'failed', failure_class, error: 'no', ...more });
const NOT_READY = { precondition: 'not_ready', dependency: 'model', reason: 'away' };
let log;

const types = (events) => events.map(({ type }) => type);
function save(keys, settings = undefined) {
  const definition = definitionOf(runner, { builtin: undefined, entrypoint: 'true', overlap: 'allow', ...keys });
  return log.when(applyDefinitions, { runners: [{ definition, file: null }], settings, remove: [], by });
}
const offer = (run_id, sightings = {}) => ({
  run_id,
  executor: 'one',
  prompt_version: '1',
  sightings,
  installationBudget: readSettings(log.read).budget,
});
const start = (run_id, sightings = {}) => log.when(startAttempt, offer(run_id, sightings));
const trigger = (run_id, more = {}) => log.when(triggerRun, { runner, run_id, by, ...more });
const begin = (run_id, sightings = {}, more = {}) => trigger(run_id, more) && start(run_id, sightings);
const end = (run_id, result = SUCCESS, attempt = 1) => log.when(endAttempt, { run_id, attempt, result });
const spend = (run_id, cost_usd) => begin(run_id) && end(run_id, { ...SUCCESS, cost_usd });
function waitOut([{ data }]) {
  log.now = Date.parse(data.until);
  return log.when(endDelay, data.run_id);
}

beforeEach(() => (log = new Scenario(RUN_STREAMS, Date.parse('2027-01-31T22:30:00Z'))));

describe('the two kill switches', () => {
  beforeEach(() => save({ kill_switch: 'file:///flag' }));

  it('revive the runner only when both are off', () => {
    log.when(killRunner, { runner, by });
    expect(types(begin('a', { flag: true }))).toEqual(['runner.killed', 'run.refused']);
    expect(types(log.when(reviveRunner, { runner, by }))).toEqual(['runner.kill_lifted']);
    expect(() => log.when(reviveRunner, { runner, by })).toThrow('Remove the flag');
    expect(types(begin('b', { flag: false }))).toEqual(['runner.revived', 'run.started']);
  });

  it('forget a flag that the runbook no longer names', () => {
    log.when(observeFlag, { runner, tripped: true });
    expect(types(save({}))).toEqual(['runner.saved', 'runner.revived']);
  });
});

it('freezes at a state error, and hands no turn over to a frozen runner', () => {
  save({ overlap: 'queue', retries: 5 });
  begin('a');
  trigger('b');
  const ended = log.when(endAttempt, { run_id: 'a', attempt: 1, result: failure('state'), successor: offer('b') });
  expect(types(ended)).toEqual(['runner.completed', 'runner.frozen', 'run.released']);
  expect(start('b')).toMatchObject([{ data: { precondition: 'frozen' } }]);
  log.when(unfreezeRunner, { runner, by });
  expect(types(begin('c'))).toEqual(['run.started']);
});

describe('a run that is not ready', () => {
  function refusalAfter(keys) {
    save(keys);
    log.now = Date.parse('2027-01-31T23:00:00Z');
    const [{ data }] = log.when(takeSlots, { runner, missedBefore: 0 });
    for (let events; (events = start(data.run_id, { unready: NOT_READY }))[0].type === 'run.deferred';) waitOut(events);
    return (log.now - Date.parse(data.slot)) / 1000;
  }

  it('is rechecked until start_within', () =>
    expect(refusalAfter({ schedule: '0 23 * * *', start_within: 600 })).toBe(600));
  it('is refused before the next slot', () => expect(refusalAfter({ schedule: '0,5 23 * * *' })).toBe(299));

  it('is refused at once when no schedule caused it', () => {
    save({ schedule: '0 23 * * *' });
    expect(types(begin('a', { unready: NOT_READY }))).toEqual(['run.refused']);
  });
});

describe('retries', () => {
  it.each([
    [failure('unknown'), true],
    [{ ...failure('unknown'), status: 'timed_out' }, true],
    [failure('model', { http_status: 529 }), true],
    [failure('model', { http_status: 400 }), false],
    [failure('tool', { http_status: 429 }), true],
    [failure('tool', { http_status: 401 }), false],
    [failure('tool'), false],
    [failure('state'), false],
    [{ ...failure('unknown'), status: 'lost' }, false],
  ])('of %j: %s', (result, again) => {
    save({ retries: 1 });
    begin('a');
    expect(end('a', result)[0].type).toBe(again ? 'run.requeued' : 'runner.completed');
  });

  it('wait, and stop at their number', () => {
    save({ retries: 1 });
    begin('a');
    const requeued = end('a', failure('unknown'));
    expect([...start('a'), ...log.when(endDelay, 'a')]).toEqual([]);
    waitOut(requeued);
    start('a');
    expect(types(end('a', failure('unknown'), 2))).toEqual(['runner.completed']);
  });

  it.each([
    ['killed', () => log.when(killRunner, { runner, by }), 'failed'],
    ['cancelled', () => log.when(cancelRun, { run_id: 'a', by }), 'cancelled'],
  ])('complete once when the run is %s between attempts', (_, interfere, status) => {
    save({ retries: 1 });
    begin('a');
    const requeued = end('a', failure('unknown'));
    interfere();
    waitOut(requeued);
    start('a');
    expect(log.history.filter(({ type }) => type === 'runner.completed')).toMatchObject([{ data: { status } }]);
  });
});

describe('budgets', () => {
  it('raise nothing when a dry run reaches only its own', () => {
    save({ budget: { per_run_usd: 0.5 } });
    begin('a', {}, { dry_run: true });
    expect(types(end('a', { ...SUCCESS, cost_usd: 0.5 }))).toEqual(['runner.completed']);
  });
  it("warn at 80%, are spent when reached, and start again with the runner's own day", () => {
    save({ budget: { per_day_usd: 0.5 }, timezone: 'Europe/Berlin' });
    const thresholds = ['a', 'b', 'c', 'd', 'e'].map((id) => spend(id, 0.1)[1]?.type);
    expect(thresholds).toEqual([undefined, undefined, undefined, 'budget.warned', 'budget.spent']);
    expect(begin('f')).toMatchObject([{ data: { precondition: 'budget' } }]);
    log.now = Date.parse('2027-01-31T23:00:00Z');
    expect(types(begin('g'))).toEqual(['run.started']);
  });

  it("count the installation's month in UTC, dry runs included", () => {
    log.now = Date.parse('2027-01-30T12:00:00Z');
    save({ timezone: 'Europe/Berlin' }, { budget: { per_month_usd: 1 } });
    spend('a', 0.6);
    log.now = Date.parse('2027-01-31T23:30:00Z');
    begin('b', {}, { dry_run: true });
    end('b', { ...SUCCESS, cost_usd: 0.4 });
    expect(types(begin('c'))).toEqual(['run.refused']);
    log.now = Date.parse('2027-02-01T00:00:00Z');
    expect(types(begin('d'))).toEqual(['run.started']);
  });
});

describe('an idempotency key', () => {
  it('is never held twice, succeeds at most once, and is freed by a failure', () => {
    const step = fc.tuple(fc.nat(4), fc.constantFrom('start', 'start', 'succeed', 'fail'));
    const property = fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
      log = new Scenario(RUN_STREAMS, log.now);
      save({});
      const ids = ['a', 'b', 'c', 'd', 'e'];
      ids.forEach((id) => trigger(id));
      const play = (id, action) => {
        log.now += 60_000;
        log.when(endDelay, id);
        if (action === 'start') start(id, { key: 'k' });
        else end(id, action === 'succeed' ? SUCCESS : failure('unknown'));
      };
      for (const [index, action] of steps) play(ids[index], action);
      for (const id of [...ids, ...ids]) ['start', 'succeed'].forEach((action) => play(id, action));

      const story = log.history.flatMap(
        ({ type, data }) =>
          ({ 'run.started': 'S', 'run.deduplicated': '=', 'runner.completed': data.status?.[0] })[type] ?? [],
      );
      expect(story.join('')).toMatch(/^((Sf){5}|(Sf)*Ss=*)$/);
      expect(story.filter((letter) => letter !== 'S')).toHaveLength(5);
    });
    fc.assert(property, { seed: 3, numRuns: 150 });
  });

  it('depends on the values of its terms, and not on the order of their keys', () => {
    const facts = { input_revision: 'r', prompt_version: 'v', slot: null };
    const key = (input) => keyFor('sha256(input.a + input.b.c)', { ...facts, input });
    expect(key({ a: { x: 1, y: 2 }, b: { c: 3 } })).toEqual(key({ b: { c: 3, d: 4 }, a: { y: 2, x: 1 } }));
    expect(key({ a: '1', b: { c: '23' } })).not.toEqual(key({ a: '12', b: { c: '3' } }));
    expect(key({ a: 1, b: 'c' })).toEqual({ missing: 'input.b.c' });
    expect(hashOf([1, 2])).not.toBe(hashOf([2, 1]));
  });

  it.each(['md5(slot)', 'sha256()', 'sha256(slot +)', 'sha256(input)', 'sha256(slot) + x', 'sha256(now)'])(
    'is not %s',
    (text) => expect(() => parseKeyExpression(text)).toThrow(),
  );
});
