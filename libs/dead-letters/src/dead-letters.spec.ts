import fc from 'fast-check';
import { NO_PROGRESS } from '#libs/contracts';
import {
  applyDefinitions,
  cancelRun,
  deadItemStream,
  delayStream,
  endAttempt,
  endDelay,
  freezeRunner,
  gateStream,
  keyStream,
  killRunner,
  pauseRunner,
  resumeRunner,
  revisionStream,
  runbookStream,
  runnerStream,
  runStream,
  settingsStream,
  startAttempt,
  triggerRun,
  unfreezeRunner,
} from '#libs/runs';
import { definitionOf, Scenario } from '#libs/testing';
import {
  DEAD_LETTER_STREAMS,
  deadContentStream,
  deadLetterStream,
  discardLetter,
  endRedelivery,
  isOpenLetter,
  opensLetter,
  readDeadQueue,
  retryLetter,
  reviewQueue,
  setMessageAside,
  tendLetter,
} from '.';

const runner = 'sync';
const by = 'ada';
const MINUTE = 60_000;
const SUCCESS = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
const FAILURE = { ...SUCCESS, status: 'failed', exit_code: 1, failure_class: 'unknown', error: 'exit 1' };
const DAMAGE = { ...FAILURE, failure_class: 'state', error: 'drift' };
const DEAD = { item: { invoice: 17 }, reason: 'no such customer' };
let log;

const save = (keys) =>
  log.when(applyDefinitions, { runners: [{ definition: definitionOf(runner, keys), file: null }], remove: [], by });
const types = (events) => events.map(({ type }) => type);
const letter = (id) => log.read(deadLetterStream, id);
const allIds = () => log.history.filter(opensLetter).map(({ data }) => data.dead_letter_id);
const openIds = () => allIds().filter((id) => isOpenLetter(letter(id)));
const tend = (dead_letter_id) => log.when(tendLetter, { dead_letter_id });
const retry = (dead_letter_id) => log.when(retryLetter, { dead_letter_id, by });
const discard = (dead_letter_id) => log.when(discardLetter, { dead_letter_id, by });
const review = () => log.when(reviewQueue, { oldest: openIds()[0] });
const refusal = (kind) => expect.objectContaining({ kind });

function reset() {
  const kinds = [runbookStream, revisionStream, runnerStream, runStream, gateStream, keyStream, settingsStream];
  log = new Scenario(
    [...kinds, delayStream, deadItemStream, ...DEAD_LETTER_STREAMS],
    Date.parse('2027-03-01T12:00:00Z'),
  );
  save({ drain: true, overlap: 'allow' });
}
beforeEach(reset);

function work(run_id, result, deadItems = [], sightings = undefined) {
  log.now += 1;
  log.when(startAttempt, { run_id, executor: 'one', prompt_version: '1', sightings });
  log.when(endAttempt, { run_id, attempt: log.read(runStream, run_id).attempt, result, deadItems });
}

/** A run reports a dead item, and its letter gets its plan. */
function record(result = SUCCESS, sightings = undefined) {
  const run_id = `run_${log.history.length}`;
  log.when(triggerRun, { runner, run_id, by });
  work(run_id, result, [DEAD], sightings);
  const id = allIds().at(-1);
  tend(id);
  return id;
}

function whenDue(id) {
  log.now = Date.parse(letter(id).next_drain_at);
  return tend(id);
}

function drain(id, ...outcome) {
  whenDue(id);
  work(letter(id).awaits, ...outcome);
  return tend(id);
}

describe('an item', () => {
  it('is drained at the depth of the run that handed it over', () => {
    log.when(triggerRun, { runner, run_id: 'run_deep', by, depth: 7 });
    work('run_deep', SUCCESS, [DEAD]);
    expect(retry(allIds()[0])).toMatchObject([{}, { type: 'run.queued', data: { depth: 7 } }]);
  });

  it('starts one run at its time, with the item as input, and is drained by its success', () => {
    const id = record();
    log.now += 5 * MINUTE - 1;
    expect(tend(id)).toEqual([]);
    expect([...whenDue(id), ...tend(id)]).toMatchObject([
      { type: 'dead_letter.drain_started' },
      { type: 'run.queued', data: { trigger: 'dead_letter', input: DEAD.item, dead_letter_id: id } },
    ]);
    work(letter(id).awaits, SUCCESS);
    expect(types(tend(id))).toEqual(['dead_letter.drained']);
    expect(log.read(deadContentStream, id)).toBeNull();
    expect(() => retry(id)).toThrow(refusal('conflict'));
    expect(() => discard(id)).toThrow(refusal('conflict'));
  });

  it.each([
    ['fail', FAILURE, [], 'exit 1'],
    ['report it dead again', SUCCESS, [DEAD], 'dead again: no such customer'],
  ])('is parked after three drains that %s, with growing waits', (_, result, items, why) => {
    const id = record();
    for (const minutes of [5, 10, 20]) {
      expect(Date.parse(letter(id).next_drain_at) - log.now).toBe(minutes * MINUTE);
      drain(id, result, items);
    }
    expect(letter(id)).toMatchObject({
      status: 'parked',
      drains: 3,
      due_at: null,
      last_failure: expect.stringContaining(why),
    });
    expect(allIds()).toEqual([id]);
  });

  it('is drained by a later attempt, though an earlier one reported it again', () => {
    save({ drain: true, retries: 1 });
    const id = record();
    expect(drain(id, FAILURE, [DEAD])).toEqual([]);
    log.now += 60 * MINUTE;
    log.when(endDelay, letter(id).awaits);
    work(letter(id).awaits, SUCCESS);
    expect(types(tend(id))).toEqual(['dead_letter.drained']);
  });

  it('has one letter, however many attempts report it and in whatever order of keys', () => {
    save({ drain: true, retries: 2 });
    log.when(triggerRun, { runner, run_id: 'run_1', by });
    const dead = (item) => ({ item, reason: 'odd' });
    for (const [result, items] of [
      [FAILURE, [{ a: 1, b: 2 }]],
      [FAILURE, ['other', { b: 2, a: 1 }]],
      [DAMAGE, [{ a: 1, b: 2 }]],
    ]) {
      log.now += 60 * MINUTE;
      log.when(endDelay, 'run_1');
      work('run_1', result, items.map(dead));
    }
    expect(allIds().map((id) => [log.read(deadContentStream, id).item, letter(id).state_error])).toEqual([
      [{ a: 1, b: 2 }, true],
      ['other', false],
    ]);
  });

  it('is drained by a run that reports a different item, which gets a letter, but not without end', () => {
    record();
    for (const item of [1, 2, 3]) {
      expect(types(drain(allIds().at(-1), SUCCESS, [{ ...DEAD, item }]))).toEqual(['dead_letter.drained']);
      tend(allIds().at(-1));
    }
    expect(openIds().map(letter)).toMatchObject([
      { status: 'parked', parked_because: expect.stringContaining('new item') },
    ]);
  });

  it('makes no second letter for the items of its own run that a drain reports again', () => {
    const items = [1, 2, 3].map((item) => ({ ...DEAD, item }));
    log.when(triggerRun, { runner, run_id: 'run_1', by });
    work('run_1', SUCCESS, items);
    allIds().forEach(tend);
    allIds().forEach((id) => drain(id, SUCCESS, items));
    expect(allIds().map((id) => letter(id).status)).toEqual(['waiting', 'waiting', 'waiting']);
  });

  it.each([
    [{}, 'waiting'],
    [{ drain: false }, 'parked'],
  ])('of a skill with %j is %s', (keys, status) => {
    save({ builtin: undefined, skill: 'audit@1', ...keys });
    expect(letter(record()).status).toBe(status);
  });

  it('is not drained by a run that its key skips, nor kept back by a key that its own drain took', () => {
    const id = record(SUCCESS, { key: 'a' });
    drain(id, SUCCESS, [], { key: 'a' });
    expect(letter(id)).toMatchObject({ status: 'waiting', last_failure: expect.stringContaining('did not run') });
    drain(id, SUCCESS, [DEAD], { key: 'b' });
    expect(types(drain(id, SUCCESS, [], { key: 'b' }))).toEqual(['dead_letter.drained']);
  });

  it('is parked without the opt-in, where a retry runs it once', () => {
    save({});
    const id = record();
    expect(letter(id)).toMatchObject({ status: 'parked', parked_because: expect.stringContaining('drain: true') });
    expect(types([...retry(id), ...retry(id)])).toEqual(['dead_letter.drain_started', 'run.queued']);
    work(letter(id).awaits, FAILURE);
    expect(types(tend(id))).toEqual(['dead_letter.drain_failed', 'dead_letter.parked']);
  });

  it.each([
    ['its attempt', () => record(DAMAGE)],
    ['a drain', () => drain(record(), DAMAGE)[0].data.dead_letter_id],
  ])('is parked by a state error in %s, and can be retried only after an unfreeze', (_, make) => {
    const id = make();
    expect(letter(id)).toMatchObject({ status: 'parked', due_at: null });
    expect(() => retry(id)).toThrow(/unfreeze sync/);
    log.when(unfreezeRunner, { runner, by });
    expect(tend(id)).toEqual([]);
    expect(types(retry(id))).toContain('run.queued');
  });

  it.each([pauseRunner, killRunner, freezeRunner])('uses up no drain after %p', (stop) => {
    const id = record();
    log.when(stop, { runner, by, symptom: 'drift' });
    for (let look = 0; look < 5; look++) expect(types(whenDue(id))).toEqual(['dead_letter.scheduled']);
    expect(letter(id).drains).toBe(0);
  });

  it('is parked when its runner is removed', () => {
    const id = record();
    log.when(applyDefinitions, { runners: [], remove: [runner], by });
    expect(types(whenDue(id))).toEqual(['dead_letter.parked']);
    expect(() => retry(id)).toThrow(/was removed/);
    expect(() => retry('dead_0')).toThrow(refusal('not_found'));
  });
});

it('hands a message to its service again, and counts each outcome once', () => {
  const [{ data }] = log.when(setMessageAside, { service: 'scheduler', event: log.history[0], reason: 'bad shape' });
  const { dead_letter_id } = data;
  const end = (drain, failure) => types(log.when(endRedelivery, { dead_letter_id, drain, failure }));
  tend(dead_letter_id);
  expect(whenDue(dead_letter_id)[1]).toMatchObject({
    type: 'dead_letter.redelivered',
    data: { service: 'scheduler', position: 1 },
  });
  expect([...end(1, 'still bad'), ...end(1)]).toEqual(['dead_letter.drain_failed', 'dead_letter.scheduled']);
  whenDue(dead_letter_id);
  expect([...end(1, 'late'), ...end(2)]).toEqual(['dead_letter.drained']);
});

it('queues a notice again, and waits for its last outcome', () => {
  const id = 'dead_1';
  const notice = { channel: 'chat', body: { kind: 'log', text: 'hello', incident: null } };
  log.given({
    type: 'dead_letter.recorded',
    subject: runner,
    data: { dead_letter_id: id, kind: 'notice', reason: '410', ...notice },
  });
  const settle = (outcome, retry_at) => {
    log.given({
      type: 'notice.settled',
      subject: runner,
      data: { notice_id: letter(id).awaits, outcome, retry_at, detail: '503' },
    });
    return types(tend(id));
  };
  tend(id);
  expect(whenDue(id)[1]).toMatchObject({ type: 'dead_letter.renotified', data: notice });
  expect(settle('rejected', '2027-03-02T00:00:00Z')).toEqual([]);
  expect(settle('rejected', null)).toEqual(['dead_letter.drain_failed', 'dead_letter.scheduled']);
  whenDue(id);
  expect(settle('accepted', null)).toEqual(['dead_letter.drained']);
});

describe('the alarm', () => {
  const alarm = (after_drain) => [{ type: 'dead_letters.alarmed', data: { after_drain } }];
  beforeEach(() => {
    const dead_letters = { drain_every: 300, max_depth: 1, max_age: 3600 };
    log.given({ type: 'settings.saved', subject: 'midwatch', data: { by, settings: { dead_letters } } });
  });

  it('sounds over the depth, again after each drain interval, and clears', () => {
    const id = record();
    expect(review()).toEqual([]);
    record();
    expect([...review(), ...review()]).toMatchObject(alarm(false));
    log.now += 5 * MINUTE;
    expect([...review(), ...review()]).toMatchObject(alarm(true));
    discard(id);
    expect(types([...review(), ...review()])).toEqual(['dead_letters.cleared']);
  });

  it('waits for a drain that is under way, but not for ever', () => {
    const [id] = [record(), record()];
    review();
    log.now += 5 * MINUTE;
    tend(id);
    expect(review()).toEqual([]);
    log.now += 5 * MINUTE;
    expect(review()).toMatchObject(alarm(true));
  });

  it.each([
    [{ owner: 'phone' }, { via: runner }],
    [{ owner: 'a team' }, {}],
    [{ owner: 'phone', time_bounded: false }, { unhurried: true }],
  ])('for the letters of a runner with %j says %j', (keys, expected) => {
    const settings = { ...log.read(settingsStream, 'midwatch'), channels: { phone: { type: 'ntfy', topic: 'ops' } } };
    log.given({ type: 'settings.saved', subject: 'midwatch', data: { by, settings } });
    save(keys);
    record();
    record();
    const [{ data }] = review();
    expect({ via: data.via, unhurried: data.unhurried }).toEqual(expected);
  });

  it('sounds over the age', () => {
    record();
    log.now += 60 * MINUTE;
    expect(review()).toEqual([]);
    log.now += 1;
    expect(review()).toMatchObject([{ data: { depth: 1, symptom: expect.stringContaining('max_age') } }]);
  });
});

it('keeps its counts, and leaves no letter without a next step, in any order of events', () => {
  const onRun = (act) => (id) =>
    letter(id).awaits && log.read(runStream, letter(id).awaits).phase === 'ready' && act(letter(id).awaits);
  const steps = {
    record: () => record(),
    tend,
    retry,
    discard,
    wait: () => (log.now += 21 * MINUTE),
    succeed: onRun((run_id) => work(run_id, SUCCESS)),
    fail: onRun((run_id) => work(run_id, FAILURE)),
    bounce: onRun((run_id) => work(run_id, SUCCESS, [DEAD, DEAD])),
    damage: onRun((run_id) => work(run_id, DAMAGE, [DEAD])),
    cancel: onRun((run_id) => log.when(cancelRun, { run_id, by })),
    pause: () => log.when(pauseRunner, { runner, by }),
    open: () => [resumeRunner, unfreezeRunner].map((decide) => log.when(decide, { runner, by })),
  };
  const step = fc.tuple(fc.constantFrom(...Object.keys(steps), 'tend', 'tend', 'wait'), fc.nat(2));
  const holds = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (script) => {
    reset();
    record();
    for (const [name, pick] of script) {
      const id = allIds()[pick % allIds().length];
      const before = letter(id);
      try {
        steps[name](id);
      } catch (error) {
        if (error.kind !== 'conflict') throw error;
      }
      if (name === 'tend' && (before.state_error || before.drains >= 3)) expect(letter(id).drains).toBe(before.drains);
      if (!isOpenLetter(before)) expect(letter(id).status).toBe(before.status);
    }
    const open = openIds().map(letter);
    const draining = open.filter(({ status }) => status === 'draining');
    expect(readDeadQueue(log.read)).toMatchObject({ depth: open.length, draining: draining.length });
    expect(allIds().filter((id) => log.read(deadContentStream, id))).toEqual(openIds());
    expect(allIds().length).toBeLessThanOrEqual(1 + script.filter(([name]) => name === 'record').length);
    for (const { status, due_at, awaits } of open) {
      expect(status === 'parked' || due_at !== null || log.read(runStream, awaits).phase === 'ready').toBe(true);
    }
  });
  fc.assert(holds, { seed: 3, numRuns: 100 });
});
