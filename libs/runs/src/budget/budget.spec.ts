import fc from 'fast-check';
import { NO_PROGRESS } from '#libs/contracts';
import { definitionOf, Scenario } from '#libs/testing';
import { endAttempt, loseAttempt, RUN_STREAMS, runStream, startAttempt } from '..';
import {
  costAt,
  micros,
  readTab,
  reserveAhead,
  reserveCall,
  settleCalls,
  spendReport,
  tabStream,
  verdictOn,
  warnOfMeter,
} from '.';

const HOUR = 3_600_000;
const SUCCESS = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
const FAILURE = { ...SUCCESS, status: 'failed', exit_code: 1, failure_class: 'unknown', error: 'exit 1' };
/** $0.30, and it cannot be lowered. */
const FIXED = { input: 285_000, per_token: 15, limit: 1000, least: 1000 };

let log, definitions, installationBudget;
beforeEach(() => reset());

function reset() {
  log = new Scenario(RUN_STREAMS, Date.parse('2027-01-30T12:00:00Z'));
  definitions = {};
  installationBudget = undefined;
}
function save(runner, keys) {
  const revision = log.history.filter(({ type, subject }) => type === 'runner.saved' && subject === runner).length + 1;
  const definition = definitionOf(runner, { builtin: undefined, entrypoint: 'true', meter: ['openai'], ...keys });
  definitions[runner] = { ...definition, revision };
  log.given({
    type: 'runner.saved',
    subject: runner,
    data: { runner, revision, definition, file: null, next_slot: null },
  });
}
function limitAll(budget) {
  installationBudget = budget;
  log.given({ type: 'settings.saved', subject: 'midwatch', data: { settings: { budget }, by: 'test' } });
}
const start = (run_id) => log.when(startAttempt, { run_id, executor: 'e', prompt_version: '1', installationBudget });
function begin(run_id, runner = 'job', flags = {}) {
  const placed = { trigger: 'manual', slot: null, pool: 'default', lane: 'command', takes_turn: false, ...flags };
  const data = { run_id, runner, revision: definitions[runner].revision, ...placed };
  log.given({ type: 'run.queued', subject: runner, data });
  return start(run_id);
}
function reserve(run_id, call, worst = FIXED, attempt = 1) {
  const command = { run_id, attempt, call, model: 'openai/m', worst };
  log.when(reserveCall, command);
  return verdictOn(log.read, command);
}
const settle = (run_id, call, cost, outcome = 'billed', attempt = 1) =>
  log.when(settleCalls, { run_id, attempt, settlements: [{ call, cost, outcome }] });
const end = (run_id, result) => log.when(endAttempt, { run_id, attempt: 1, result });
const lose = (run_id, attempt = 1) => log.when(loseAttempt, { run_id, attempt, progress: NO_PROGRESS });
const types = (events) => events.map(({ type }) => type);
const report = () => spendReport(log.read, Object.values(definitions), new Date(log.now));

it('frees rejected calls, and charges a lost one once, to the day that it was reserved in (M2)', () => {
  save('job', { budget: { per_day_usd: 1 } });
  begin('a');
  for (const call of [1, 2, 3, 4, 5]) {
    expect(reserve('a', call).kind).toBe('reserved');
    settle('a', call, 0, 'rejected');
  }
  reserve('a', 6);
  expect(report().runners[0].today).toMatchObject({ spent_usd: 0, reserved_usd: 0.3 });

  log.now += 13 * HOUR;
  expect(lose('a')).toMatchObject([
    { type: 'budget.settled', data: { outcome: 'estimated', cost_usd: 0.3, day: '2027-01-30' } },
    { type: 'runner.completed', data: { status: 'lost', cost_usd: 0.3, estimated_usd: 0.3 } },
  ]);
  expect([lose('a'), settle('a', 6, 1000), reserve('a', 7).kind]).toEqual([[], [], 'ended']);
  end('a', { ...SUCCESS, cost_usd: 0.2 });
  const spend = { today: { spent_usd: 0, reserved_usd: 0 }, month: { spent_usd: 0.3, reserved_usd: 0 } };
  expect(report()).toMatchObject({ ...spend, runners: [spend] });
});

it('counts metered usage in place of reported usage, and reported usage if there was no call', () => {
  save('job');
  begin('a');
  reserve('a', 1);
  settle('a', 1, 100_000);
  expect(end('a', { ...SUCCESS, cost_usd: 5 })).toMatchObject([{ data: { cost_usd: 0.1, estimated_usd: 0 } }]);
  begin('b');
  end('b', { ...SUCCESS, cost_usd: 2 });
  expect(report().today.spent_usd).toBe(2.1);
});

it('reserves once for a command that is repeated, waits for others, and lowers only for what is spent', () => {
  save('job', { budget: { per_run_usd: 0.5 } });
  begin('a');
  const worst = { input: 0, per_token: 15, limit: 20_000, least: 1024 };
  expect([1, 1, 2].map((call) => reserve('a', call, worst).kind)).toEqual(['reserved', 'reserved', 'wait']);
  settle('a', 1, 290_000);
  expect(reserve('a', 2, worst).reservation).toMatchObject({ lowered_to: 14_000, amount: 210_000 });
  expect(types(settle('a', 2, 195_000))).toEqual(['budget.settled', 'budget.warned']);
  expect(reserve('a', 3, worst)).toEqual({ kind: 'refused', reason: expect.stringContaining('could cost $0.01536') });
});

it('counts a budget that refused a call as spent, until its limit is raised or its day ends', () => {
  save('job', { budget: { per_day_usd: 0.4 }, retries: 3 });
  ['a', 'b'].forEach((id) => begin(id));
  reserve('b', 1);
  settle('b', 1, 200_000);
  expect(reserve('a', 1).kind).toBe('refused');
  expect(types(log.history.slice(-2))).toEqual(['budget.refused', 'budget.spent']);
  expect(end('a', FAILURE)).toMatchObject([
    { type: 'runner.completed', data: { status: 'failed', failure_class: null } },
  ]);
  // Without this, the success would resolve the incident and the next refusal would page again.
  expect(types(end('b', { ...SUCCESS, cost_usd: 0.2 }))).toEqual(['runner.completed', 'budget.spent']);
  expect(begin('c')).toMatchObject([{ data: { precondition: 'budget' } }]);
  expect(report().runners[0].today.exhausted).toBe(true);

  save('job', { budget: { per_day_usd: 0.6 } });
  expect(types(begin('d'))).toEqual(['run.started']);
  save('job', { budget: { per_day_usd: 0.4 } });
  log.now += 12 * HOUR;
  expect(types(begin('e'))).toEqual(['run.started']);
});

it("pages nobody for a dry run's own budget, and blames the narrowest", () => {
  save('job', { budget: { per_run_usd: 0.1, per_day_usd: 0.2 } });
  begin('a', 'job', { dry_run: true });
  reserve('a', 1);
  expect(log.history.at(-1)).toMatchObject({ type: 'budget.refused', data: { scope: 'run' } });
  expect(types(begin('b'))).toEqual(['run.started']);
});

it('reserves ahead only a twentieth of what is free, and only once', () => {
  save('job', { budget: { per_day_usd: 1 } });
  begin('a');
  const command = { run_id: 'a', attempt: 1, calls: [1, 2, 3], amount: 20_000 };
  expect([log.when(reserveAhead, command).length, log.when(reserveAhead, command).length]).toEqual([2, 0]);
});

it('gives each warning once a day', () => {
  const warn = (warning) => log.when(warnOfMeter, { run_id: 'a', runner: 'job', warning }).length;
  expect([warn('x'), warn('x'), warn('y')]).toEqual([1, 0, 1]);
  log.now += 12 * HOUR;
  expect(warn('x')).toBe(1);
});

it('never lets the provider bill past any budget, whatever the order of calls, losses and days', () => {
  const limits = { run: 400_000, day: 700_000, total_day: 1_000_000, total_month: 1_500_000 };
  const zones = { east: 'Asia/Tokyo', west: 'America/Lima' };
  const actions = [
    'call',
    'call',
    'call',
    'call',
    'answer',
    'answer',
    'answer',
    'reject',
    'ahead',
    'lose',
    'end',
    'sleep',
  ];
  const step = fc.record({
    slot: fc.nat(3),
    action: fc.constantFrom(...actions),
    input: fc.nat(60_000),
    limit: fc.integer({ min: 1, max: 20_000 }),
    share: fc.constantFrom(0.1, 0.7, 1, 1),
  });
  const scopesRefused = new Set();

  const property = fc.property(fc.array(step, { minLength: 60, maxLength: 120 }), (steps) => {
    reset();
    limitAll({ per_day_usd: 1, per_month_usd: 1.5 });
    for (const [runner, timezone] of Object.entries(zones))
      save(runner, { timezone, retry_lost: true, budget: { per_run_usd: 0.4, per_day_usd: 0.7 } });
    // The provider's own record, which knows nothing of reservations.
    const billed = new Map();
    const slots = [];
    let numbered = 0;

    for (const { slot, action, input, limit, share } of steps) {
      const runner = slot % 2 ? 'east' : 'west';
      const phase = slots[slot] && log.read(runStream, slots[slot].id).phase;
      if (phase === 'ready') start(slots[slot].id);
      else if (phase !== 'running') begin((slots[slot] = { id: `r${++numbered}`, sent: [] }).id, runner);
      const { id: run_id, sent } = slots[slot];
      const { attempt } = log.read(runStream, run_id);

      if (action === 'sleep') log.now += 5 * HOUR;
      if (action === 'lose') lose(run_id, attempt);
      if (action === 'end') log.when(endAttempt, { run_id, attempt, result: FAILURE });
      if (action === 'ahead') log.when(reserveAhead, { run_id, attempt, calls: [++numbered], amount: limit });
      if (action === 'answer' && sent.length > 0) settle(run_id, ...sent.shift());
      if (action !== 'call' && action !== 'reject') continue;

      const worst = { input, per_token: 14.7, limit, least: Math.min(limit, 1024) };
      const { reservation } = reserve(run_id, ++numbered, worst, attempt);
      if (!reservation) continue;
      const cost = action === 'reject' ? 0 : Math.floor(costAt(worst, reservation.lowered_to ?? limit) * share);
      sent.push([numbered, cost, cost ? 'billed' : 'rejected', attempt]);
      const now = new Date(log.now);
      const periods = {
        run: run_id,
        day: runner + now.toLocaleDateString('en', { timeZone: zones[runner] }),
        total_day: now.toISOString().slice(0, 10),
        total_month: now.toISOString().slice(0, 7),
      };
      for (const [scope, period] of Object.entries(periods)) {
        billed.set(period, (billed.get(period) ?? 0) + cost);
        expect(billed.get(period)).toBeLessThanOrEqual(limits[scope]);
      }
      expect(readTab(log.read, run_id, attempt).open.length).toBeGreaterThan(0);
    }

    for (const { id } of slots.filter(Boolean)) {
      lose(id, log.read(runStream, id).attempt);
      expect(log.read(tabStream, id).open).toEqual([]);
    }
    const of = (...wanted) => log.history.filter(({ type }) => wanted.includes(type)).map(({ data }) => data);
    const sum = (list) => list.reduce((total, { cost_usd }) => total + micros(cost_usd), 0);
    const calls = (type) =>
      of(type)
        .map(({ call }) => call)
        .sort();
    const { today, month } = report();
    expect(calls('budget.settled')).toEqual(calls('budget.reserved'));
    expect(sum(of('runner.completed', 'run.requeued'))).toBe(sum(of('budget.settled')));
    expect(micros(month.spent_usd)).toBe(
      sum(of('budget.settled').filter(({ utc_day }) => utc_day.startsWith(month.period))),
    );
    expect([today.reserved_usd, month.reserved_usd]).toEqual([0, 0]);
    for (const { scope } of of('budget.refused')) scopesRefused.add(scope);
  });
  fc.assert(property, { seed: 4, numRuns: 50 });
  expect([...scopesRefused].sort()).toEqual(['day', 'installation_day', 'installation_month', 'run']);
});
