import { LIMITS, NO_PROGRESS } from '#libs/contracts';
import { definitionOf, Scenario } from '#libs/testing';
import {
  applyDefinitions,
  cancelRun,
  checkTriggers,
  endAttempt,
  loseAttempt,
  pauseRunner,
  readRevision,
  revisionStream,
  runbookStream,
  runnerStream,
  runStream,
  startAttempt,
  triggerRun,
} from '.';

const runner = 'sync';
const by = 'ada';
const SUCCESS = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
const KILLED = { ...SUCCESS, status: 'cancelled', exit_code: null };
let log;

const brief = (events) => events.map(({ type, data }) => `${type} ${data.run_id}`);
const save = (keys) =>
  log.when(applyDefinitions, { runners: [{ definition: definitionOf(runner, keys), file: null }], remove: [], by });
const request = (run_id, more = {}) => ({ runner, run_id, by, ...more });
const trigger = (...ids) => ids.flatMap((id) => log.when(triggerRun, request(id)));
const start = (run_id) => log.when(startAttempt, { run_id, executor: 'one', prompt_version: '1' });
const end = (run_id, result = SUCCESS, attempt = 1) => log.when(endAttempt, { run_id, attempt, result });
const lose = (run_id, attempt = 1) => log.when(loseAttempt, { run_id, attempt, progress: NO_PROGRESS });
const cancel = (run_id) => log.when(cancelRun, { run_id, by });
const finish = (id) => start(id) && end(id);
const phases = (...ids) => ids.map((id) => log.read(runStream, id).phase);
const refusal = (kind) => expect.objectContaining({ kind });

beforeEach(() => {
  log = new Scenario([runbookStream, revisionStream, runnerStream, runStream], Date.parse('2027-03-01T12:00:00Z'));
});

describe('a trigger while a run is under way', () => {
  it.each([
    [undefined, ['run.queued b'], 'waiting'],
    ['queue', ['run.queued b'], 'waiting'],
    ['skip', ['run.skipped b'], 'ended'],
    ['allow', ['run.queued b'], 'ready'],
    ['replace', ['run.cancel_requested a', 'run.queued b'], 'waiting'],
  ])('with overlap %s', (overlap, events, phase) => {
    save({ overlap });
    trigger('a');
    start('a');
    expect(brief(trigger('b'))).toEqual(events);
    expect(phases('b')).toEqual([phase]);
  });

  it('starts a replacement only once the old process has ended', () => {
    save({ overlap: 'replace' });
    trigger('a');
    start('a');
    trigger('b');
    expect(brief(trigger('c'))).toEqual(['run.cancelled b', 'run.queued c']);
    expect(start('c')).toEqual([]);
    expect(end('a', KILLED)).toMatchObject([
      { type: 'runner.completed', data: { status: 'cancelled', error: 'replaced by b' } },
      { type: 'run.released', data: { run_id: 'c' } },
    ]);
  });

  it('replaces at once a whole line that no executor has', () => {
    save({ overlap: 'queue' });
    trigger('a', 'b', 'c');
    save({ overlap: 'replace' });
    trigger('d');
    expect(phases('a', 'b', 'c', 'd')).toEqual(['ended', 'ended', 'ended', 'ready']);
  });
});

describe('the waiting line', () => {
  beforeEach(() => {
    save();
    trigger('a', 'b', 'c', 'd');
  });

  it.each([
    [[], 'b'],
    [['b'], 'c'],
    [['c'], 'b'],
    [['c', 'b'], 'd'],
  ])('with %j cancelled gives the turn to %s', (cancelled, next) => {
    cancelled.forEach(cancel);
    expect(brief(finish('a'))).toEqual(['runner.completed a', `run.released ${next}`]);
  });

  it('reaches a run that joined behind a cancelled one', () => {
    ['d', 'c'].forEach(cancel);
    trigger('e');
    finish('a');
    expect(brief(finish('b'))).toContain('run.released e');
  });

  it('starts afresh when all who waited have left', () => {
    ['b', 'c', 'd'].forEach(cancel);
    expect(brief(finish('a'))).toEqual(['runner.completed a']);
    trigger('e');
    expect(phases('e')).toEqual(['ready']);
  });

  it('passes the turn of a run that is cancelled before it starts, with no completion', () => {
    expect(brief(cancel('a'))).toEqual(['run.cancelled a', 'run.released b']);
  });

  it('asks a running run to stop once, and keeps its turn', () => {
    start('a');
    expect(brief(cancel('a'))).toEqual(['run.cancel_requested a']);
    expect(cancel('a')).toEqual([]);
    expect(phases('b')).toEqual(['waiting']);
  });

  it('refuses to cancel a run that has ended or never was', () => {
    finish('a');
    expect(() => cancel('a')).toThrow(refusal('conflict'));
    expect(() => cancel('z')).toThrow(refusal('not_found'));
  });

  it('goes on through a pause and a removal', () => {
    log.when(pauseRunner, { runner, by });
    expect(brief(finish('a'))).toContain('run.released b');
    log.when(applyDefinitions, { runners: [], remove: [runner], by });
    expect(brief(finish('b'))).toContain('run.released c');
    expect(() => trigger('e')).toThrow(refusal('not_found'));
  });

  it('refuses as a whole a batch that would overfill it', () => {
    const state = log.read(runnerStream, runner);
    const nearlyFull = { ...state, line: { ...state.line, mark: 'b', sinceMark: LIMITS.waitingRunsPerRunner - 2 } };
    const read = (kind, id) => (kind === runnerStream ? nearlyFull : log.read(kind, id));
    expect(() => checkTriggers(read, [request('e')])).not.toThrow();
    expect(() => checkTriggers(read, [request('e'), request('f')])).toThrow(refusal('too_many'));
    finish('a');
    expect(() => checkTriggers(read, [request('e'), request('f')])).not.toThrow();
  });
});

describe('an Idempotency-Key', () => {
  const keyed = (request_hash) => log.when(triggerRun, request('k', { request_hash }));

  it('starts one run, also when it is repeated after the end', () => {
    save();
    expect(brief([...keyed('h'), ...keyed('h')])).toEqual(['run.queued k']);
    finish('k');
    expect(keyed('h')).toEqual([]);
    expect(() => keyed('other')).toThrow(refusal('conflict'));
  });

  it('keeps a skipped run skipped', () => {
    save({ overlap: 'skip' });
    trigger('a');
    keyed('h');
    finish('a');
    expect(keyed('h')).toEqual([]);
  });
});

describe('an attempt', () => {
  it('goes to the first executor only, and ends once', () => {
    save();
    trigger('a');
    expect(brief([...start('a'), ...start('a'), ...end('a'), ...end('a'), ...lose('a')])).toEqual([
      'run.started a',
      'runner.completed a',
    ]);
  });

  it('uses the revision that its run was admitted under', () => {
    save({ title: 'old' });
    trigger('a');
    save({ title: 'new' });
    expect(readRevision(log.read, log.read(runStream, 'a')).title).toBe('old');
  });

  it('records each dead item under an id of its own', () => {
    save();
    trigger('a');
    start('a');
    const deadItems = [1, 1].map((item) => ({ item, reason: 'no match' }));
    const [first, second] = log.when(endAttempt, { run_id: 'a', attempt: 1, result: SUCCESS, deadItems });
    expect([first.type, second.type]).toEqual(['dead_letter.recorded', 'dead_letter.recorded']);
    expect(first.data.dead_letter_id).not.toBe(second.data.dead_letter_id);
  });

  it('that was declared lost frees the turn, and its late result is only evidence', () => {
    save();
    trigger('a', 'b');
    start('a');
    expect(lose('a')).toMatchObject([{ data: { status: 'lost', failure_class: 'unknown' } }, { type: 'run.released' }]);
    const late = { run_id: 'a', attempt: 1, result: SUCCESS, deadItems: [{ item: 1, reason: 'no match' }] };
    expect(brief(log.when(endAttempt, late))).toEqual(['attempt.outlived a']);
    expect(log.when(endAttempt, late)).toEqual([]);
  });
});

describe('retry_lost', () => {
  beforeEach(() => {
    save({ retry_lost: true });
    trigger('a', 'b');
    start('a');
  });

  it('keeps the turn, and fences the first attempt out of the second', () => {
    expect(brief(lose('a'))).toEqual(['run.requeued a']);
    expect(start('a')).toMatchObject([{ data: { attempt: 2 } }]);
    expect(lose('a', 1)).toEqual([]);
    expect(brief(end('a', SUCCESS, 1))).toEqual(['attempt.outlived a']);
    expect(phases('a', 'b')).toEqual(['running', 'waiting']);
  });

  it('gives up after four attempts', () => {
    const outcomes = [1, 2, 3, 4].map((attempt) => start('a') && lose('a', attempt)[0].type);
    expect(outcomes).toEqual(['run.requeued', 'run.requeued', 'run.requeued', 'runner.completed']);
  });

  it('does not repeat a run that was asked to stop', () => {
    cancel('a');
    expect(brief(lose('a'))).toEqual(['runner.completed a', 'run.released b']);
  });

  it('does not repeat a state error', () => {
    expect(end('a', { ...KILLED, status: 'lost', failure_class: 'state' })[0].type).toBe('runner.completed');
  });

  it('completes a run that is cancelled between attempts', () => {
    lose('a');
    expect(brief(cancel('a'))).toEqual(['runner.completed a', 'run.released b']);
  });
});
