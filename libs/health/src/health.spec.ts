import { RUN_STREAMS, pauseRunner } from '#libs/runs';
import { Scenario, definitionOf } from '#libs/testing';
import {
  HEALTH_STREAMS,
  checkEveryMs,
  exemption,
  exitCodeOf,
  isWatched,
  judgeHeartbeat,
  judgeProduced,
  judgeStart,
  recordCheck,
  recordCounts,
  recordGap,
  retireChecks,
  warnOfExpiry,
  windowStart,
} from '.';

const NOON = Date.parse('2027-03-01T12:00:00Z');
const HOUR = 3_600_000;
const iso = (ms) => new Date(ms).toISOString();
const types = (events) => events.map(({ type }) => type);
let log;

function save(keys, revision = 1) {
  const data = {
    runner: 'job',
    revision,
    definition: definitionOf('job', keys),
    file: null,
    next_slot: null,
    by: 'me',
  };
  log.given({ type: 'runner.saved', subject: 'job', data });
}

beforeEach(() => (log = new Scenario([...RUN_STREAMS, ...HEALTH_STREAMS], NOON)));

describe('recording a check', () => {
  const record = (layer, name, passed, more = {}) => {
    const results = [{ layer, name, passed, detail: '' }];
    const only = layer === 'liveness' ? name : undefined;
    return log.when(recordCheck, { runner: 'job', layer, only, results, began: log.now, repeatAfterMs: 1000, ...more });
  };
  beforeEach(() => save({ health: {} }));

  it('appends nothing while it passes, each failure once, and the recovery', () => {
    expect(record('readiness', 'model', true)).toEqual([]);
    expect(types(record('readiness', 'model', false))).toEqual(['check.failed']);
    expect(record('readiness', 'model', false)).toEqual([]);
    log.now += 1000;
    expect(types(record('readiness', 'model', false))).toEqual(['check.failed']);
    expect(record('readiness', 'model', true, { began: log.now - 1 })).toEqual([]);
    expect(types(record('readiness', 'model', true))).toEqual(['check.passed']);
  });

  it('passes liveness only once all of its checks do', () => {
    record('liveness', 'heartbeat', false);
    record('liveness', 'start', false);
    expect(record('liveness', 'checker', true)).toEqual([]);
    expect(record('liveness', 'heartbeat', true)).toMatchObject([{ data: { failures: [{ name: 'start' }] } }]);
    expect(types(record('liveness', 'start', true))).toEqual(['check.passed']);
  });

  it('expects nothing of a paused runner, and drops the result for an older revision', () => {
    expect(record('productivity', 'produced', false, { revision: 7 })).toEqual([]);
    record('productivity', 'produced', false);
    log.when(pauseRunner, { runner: 'job', by: 'me' });
    expect(types(record('productivity', 'produced', false))).toEqual(['check.passed']);
  });

  it('clears the failures of a runner that is no longer checked', () => {
    record('readiness', 'model', false);
    expect(log.when(retireChecks, 'job')).toEqual([]);
    save({}, 2);
    expect(types(log.when(retireChecks, 'job'))).toEqual(['check.passed']);
  });
});

describe('liveness', () => {
  const clock = { now: NOON, atWorkSince: 0 };

  it('fails past three steps', () => {
    expect(judgeHeartbeat(10, [{ run_id: 'run_1', heard: NOON - 30_000 }], clock).passed).toBe(true);
    expect(judgeHeartbeat(10, [{ run_id: 'run_1', heard: NOON - 61_000 }], clock)).toMatchObject({
      passed: false,
      detail: 'the last heartbeat of run_1 was 1m 1s ago; the limit is 30s',
    });
  });

  it("does not blame a late start on Midwatch's downtime", () => {
    const late = { run_id: 'run_1', pool: 'default', due: NOON - HOUR };
    expect(judgeStart(300_000, late, { now: NOON, atWorkSince: NOON - 1000 }).excused).toBe(true);
    expect(judgeStart(300_000, late, { now: NOON, atWorkSince: NOON - 300_001 }).passed).toBe(false);
  });
});

describe('productivity', () => {
  const expected = { window: 10 * 3600, min: 2, max_runtime_seconds: 300, stopped: false, activeSince: 0, gaps: [] };
  const down = (from, until) => ({
    ...expected,
    gaps: [{ from: iso(NOON - from * HOUR), until: iso(NOON - until * HOUR) }],
  });

  it('first applies after a full window', () => {
    expect(exemption({ ...expected, activeSince: NOON - 9 * HOUR }, NOON).detail).toContain('ends in 1h');
    expect(exemption({ ...expected, activeSince: NOON - 10 * HOUR }, NOON)).toBeUndefined();
  });

  it.each([
    ['a short restart', down(5.5, 5), false],
    ['a restart just now', down(0.1, 0.01), true],
    ['a long outage', down(5, 2), true],
    ['an outage before the window', down(30, 10), false],
  ])('after %s', (_, expectation, passed) => {
    expect(judgeProduced(expectation, 1, NOON).passed).toBe(passed);
  });

  it('counts further back by the downtime, which replicas record once', () => {
    expect(windowStart(down(5.5, 5), NOON).getTime()).toBe(NOON - 10.5 * HOUR);
    expect(log.when(recordGap, new Date(NOON - HOUR))).toHaveLength(1);
    expect(log.when(recordGap, new Date(NOON - HOUR))).toEqual([]);
  });
});

it('compares counts once an interval, and freezes on drift past the tolerance', () => {
  save({ reconcile: { source: {}, destination: {}, tolerance: 1, every: 3600 } });
  const compare = (source) => types(log.when(recordCounts, { runner: 'job', revision: 1, source, destination: 5 }));
  expect(compare(9)).toEqual([]);
  log.now += HOUR;
  expect([compare(6), compare(9)]).toEqual([['runner.reconciled'], []]);
  log.now += HOUR;
  expect(compare(3)).toEqual(['runner.reconciled', 'runner.frozen']);
});

it('warns of a credential once, 14 days ahead', () => {
  save({ owner: 'payments', credentials: [{ name: 'api', expires: '2027-03-16', rotate: 'ask Ann' }] });
  expect(log.when(warnOfExpiry, 'job')).toEqual([]);
  log.now += 12 * HOUR;
  expect(log.when(warnOfExpiry, 'job')).toMatchObject([
    { data: { credential: 'api', owner: 'payments', rotate: 'ask Ann' } },
  ]);
  expect(log.when(warnOfExpiry, 'job')).toEqual([]);
});

it('gives the lowest exit code that applies', () => {
  const failed = (layer, dependency?) => ({ layer, dependency, name: '', passed: false, detail: '' });
  expect(exitCodeOf([failed('readiness', 'tool'), failed('productivity')])).toBe(5);
  expect(exitCodeOf([{ ...failed('liveness'), passed: true }])).toBe(0);
});

it.each([
  [{ every: 30, step_interval: 600 }, 30],
  [{ step_interval: 600 }, 600],
  [{}, 300],
])('checks a runner with the health %j every %i s', (health, seconds) => {
  expect(checkEveryMs(definitionOf('sync', { health }))).toBe(seconds * 1000);
});

it('watches a runner that has only a state store', () => {
  expect([{}, { state_store: 'postgres://db/state' }].map((keys) => isWatched(definitionOf('sync', keys)))).toEqual([
    false,
    true,
  ]);
});
