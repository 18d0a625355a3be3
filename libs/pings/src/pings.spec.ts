import fc from 'fast-check';
import { PING_LIMITS } from '#libs/contracts';
import {
  RUN_STREAMS,
  applyDefinitions,
  freezeRunner,
  isStopped,
  killRunner,
  pauseRunner,
  resumeRunner,
  reviveRunner,
  unfreezeRunner,
} from '#libs/runs';
import { Scenario, definitionOf } from '#libs/testing';
import {
  PING_STREAMS,
  activeRules,
  createByPing,
  noticeDowntime,
  passDeadlines,
  receivePing,
  runOfPing,
  watchStream,
} from '.';

const MIDNIGHT = Date.parse('2027-03-01T00:00:00Z');
const HOUR = 3600;
const WHO = { runner: 'job', by: 'owner' };
const external = (name, keys) => definitionOf(name, { builtin: undefined, external: true, grace: 5, ...keys });

/** One job, saved at midnight. Times are seconds since then. */
class Job extends Scenario {
  constructor(keys) {
    super([...RUN_STREAMS, ...PING_STREAMS], MIDNIGHT);
    this.save(keys);
  }

  save(keys) {
    return this.when(applyDefinitions, {
      runners: [{ definition: external('job', keys), file: null }],
      remove: [],
      by: 'owner',
    });
  }

  remove(runner = 'job') {
    return this.when(applyDefinitions, { runners: [], remove: [runner], by: 'owner' });
  }

  get due() {
    return Date.parse(watchStream.dueAt(this.read(watchStream, 'job')) ?? '') || Infinity;
  }

  /** Lets time pass with the timer at work. */
  until(seconds) {
    const end = MIDNIGHT + seconds * 1000;
    while (this.due <= end) {
      this.now = Math.max(this.now, this.due);
      expect(this.when(passDeadlines, WHO)).not.toEqual([]);
    }
    this.now = end;
    return this;
  }

  down(from, until) {
    const since = this.until(from).now;
    this.now = MIDNIGHT + until * 1000;
    return this.when(noticeDowntime, { since, toleratedMs: 2500 });
  }

  ping(kind = 'success', more = {}) {
    return this.when(receivePing, { runner: 'job', kind, exit_code: null, posted: true, body: '', ...more });
  }

  of(type) {
    return this.history.filter((event) => event.type === type).map(({ data }) => data);
  }

  get ended() {
    return this.history
      .filter(({ type }) => type === 'runner.completed' || type === 'run.skipped')
      .map(({ data }) => data);
  }

  /** As "slot status", in the order of their ends. */
  get outcomes() {
    return this.ended.map(
      ({ slot, status = 'skipped' }) => `${slot ? (Date.parse(slot) - MIDNIGHT) / 1000 : '-'} ${status}`,
    );
  }
}

describe('a schedule', () => {
  it('fails a silent slot once its grace is over, and no sooner (W1)', () => {
    const job = new Job({ schedule: '@every 30s' });
    job.until(30).ping();
    expect(job.until(65).outcomes).toEqual(['30 succeeded']);
    expect(job.until(65.001).outcomes).toEqual(['30 succeeded', '60 failed']);
    expect(job.ended).toMatchObject([
      { trigger: 'ping', attempt: 1, produced: 1, failure_class: null },
      { trigger: 'ping', attempt: 1, produced: 0, failure_class: 'unknown' },
    ]);
  });

  it.each([
    ['@every 1h', HOUR - 60, `${HOUR} succeeded`],
    ['@every 1h', HOUR - 61, '- succeeded'],
    ['@every 30s', 15, '30 succeeded'],
    ['@every 30s', 14, '- succeeded'],
  ])('on %s takes a ping at %i s as "%s"', (schedule, at, outcome) => {
    const job = new Job({ schedule });
    job.until(at).ping();
    expect(job.outcomes).toEqual([outcome]);
  });

  it('fails a slot whose ping is late, even before the timer has fired', () => {
    const job = new Job({ schedule: '@every 30s' });
    job.now += 36_000;
    job.ping();
    expect(job.outcomes).toEqual(['30 failed', '- succeeded']);
  });

  it('forgives a lost ping when the next comes within its grace', () => {
    const job = new Job({ schedule: '@every 30s', grace: 100 });
    for (const at of [60, 90]) job.until(at).ping();
    expect(job.until(200).outcomes).toEqual(['30 skipped', '60 succeeded', '90 succeeded']);
  });

  it('suspects the time zone once, and says so in the failure', () => {
    const job = new Job({ schedule: '0 8 * * *' });
    job.until(3 * HOUR).ping();
    job.until(27 * HOUR).ping();
    expect(job.of('ping.puzzled')).toEqual([{ runner: 'job', hint: expect.stringMatching(/5 h before.*UTC/) }]);
    expect(job.ended[1].error).toMatch(/^No ping came .*time zone/);
  });

  it('takes an odd ping of a punctual job for a run by hand', () => {
    const job = new Job({ schedule: '0 8 * * *' });
    for (const hour of [8, 13]) job.until(hour * HOUR).ping();
    expect(job.of('ping.puzzled')).toEqual([]);
  });

  it('keeps its deadline through a save, unless the schedule changes', () => {
    const job = new Job({ schedule: '@every 30s' });
    job.until(33).save({ schedule: '@every 30s', title: 'Backup' });
    job.until(63).save({ schedule: '@every 100s' });
    expect(job.until(110).outcomes).toEqual(['30 failed', '100 failed']);
  });
});

describe('a period', () => {
  it('counts from the save, and then from each ping', () => {
    const job = new Job({ period: 100 });
    job.until(130).ping('start');
    job.until(134).ping();
    expect(job.until(340).outcomes).toEqual(['100 failed', '130 succeeded', '234 failed', '334 failed']);
  });
});

describe('starts', () => {
  it('fail when they are not finished within the grace', () => {
    const job = new Job({});
    job.ping('start');
    expect(job.until(5).outcomes).toEqual([]);
    expect(job.until(6).ended).toMatchObject([
      { status: 'failed', error: expect.stringContaining('had not finished') },
    ]);
  });

  it.each([
    ['success', 'b', ['b succeeded', 'a cancelled']],
    ['success', 'a', ['a succeeded', 'b failed']],
    ['success', 'c', ['c succeeded', 'a cancelled', 'b failed']],
    ['success', undefined, ['b succeeded', 'a cancelled']],
    ['fail', 'a', ['a failed', 'b cancelled']],
    ['fail', 'c', ['b failed', 'a cancelled']],
  ])('a and b, and then a %s of %s, end as %j', (kind, rid, expected) => {
    const job = new Job({});
    job.ping('start', { rid: 'a' });
    job.until(1).ping('start', { rid: 'b' });
    job.until(2).ping(kind, { rid });
    const rids = new Map(job.of('run.observed').map((run) => [run.run_id, run.rid]));
    expect(job.until(60).ended.map(({ run_id, status }) => `${rids.get(run_id)} ${status}`)).toEqual(expected);
  });

  it('count once when they are repeated with one rid', () => {
    const job = new Job({});
    job.ping('start', { rid: 'a' });
    expect(job.ping('start', { rid: 'a' })).toEqual([]);
  });

  it('still fail when a job keeps starting and never finishes', () => {
    const job = new Job({ grace: 200 });
    for (let at = 0; at < 202; at++) job.until(at).ping('start');
    expect(job.outcomes).toContain('- failed');
    expect(job.read(watchStream, 'job').started.length).toBeLessThanOrEqual(PING_LIMITS.openRuns);
  });
});

describe('a ping', () => {
  it.each([
    [{ body: '1\r\n2\r\n3\r\n4\r\n\r\n5\r\n6\r\n' }, '2\n3\n4\n5\n6'],
    [{ body: `${'x'.repeat(5000)} end` }, `…${'x'.repeat(995)} end`],
    [{ body: ' \n', exit_code: 3 }, 'It reported exit status 3.'],
  ])('that fails has its last lines as its symptom (%#)', (ping, error) => {
    expect(new Job({}).ping('fail', ping).at(-1).data.error).toBe(error);
  });

  it('to /log changes nothing, and belongs to the run that it names, else the latest', () => {
    const job = new Job({});
    const [[a], [b]] = ['a', 'b'].map((rid) => job.ping('start', { rid }));
    expect(job.ping('log')).toEqual([]);
    const runOf = (rid) => runOfPing(job.read, { runner: 'job', kind: 'log', posted: true, rid }, []);
    expect([runOf('a'), runOf(undefined)]).toEqual([a.data.run_id, b.data.run_id]);
  });

  it('counts only as a POST under post_only', () => {
    const job = new Job({ post_only: true });
    expect(job.ping('success', { posted: false })).toEqual([]);
    expect(job.ping()).toHaveLength(2);
  });

  it('is ignored during a pause, whose slots are not made up', () => {
    const job = new Job({ schedule: '@every 30s' });
    job.ping('start');
    job.when(pauseRunner, WHO);
    expect(job.until(50).ping('fail')).toEqual([]);
    job.until(100).when(resumeRunner, WHO);
    expect(job.until(130).outcomes).toEqual(['- cancelled', '120 failed']);
  });

  it('finds no removed runner', () => {
    const job = new Job({ period: 10 });
    job.remove();
    expect(() => job.ping()).toThrow('not found');
    expect(job.due).toBe(Infinity);
  });
});

describe('downtime', () => {
  it('skips its slots, and a dead job fails at the first that could be observed (W2)', () => {
    const job = new Job({ schedule: '@every 10s' });
    job.until(10).ping();
    job.down(12, 52);
    expect(job.until(66).outcomes).toEqual([
      '10 succeeded',
      '20 skipped',
      '30 skipped',
      '40 skipped',
      '50 skipped',
      '60 failed',
    ]);
  });

  it.each([
    ['before the slot', 7 * HOUR, 8 * HOUR - 1, 'failed'],
    ['at the slot', 8 * HOUR - 2, 8 * HOUR + 2, 'skipped'],
    ['for a restart later in the grace', 8.5 * HOUR, 8.5 * HOUR + 10, 'failed'],
    ['for minutes later in the grace', 8.5 * HOUR, 8.6 * HOUR, 'skipped'],
  ])('%s moves no deadline', (_, from, until, status) => {
    const job = new Job({ schedule: '0 8 * * *', grace: HOUR });
    job.down(from, until);
    expect(job.until(9 * HOUR).outcomes).toEqual([]);
    expect(job.until(9 * HOUR + 1).outcomes).toEqual([`${8 * HOUR} ${status}`]);
  });

  it('blames no run whose finish it may have lost', () => {
    const job = new Job({});
    job.ping('start');
    job.down(1, 20);
    expect(job.until(21).outcomes).toEqual(['- cancelled']);
  });

  it.each([{ schedule: '@every 1s' }, { period: 1 }])('of a year makes a bounded number of records: %j', (keys) => {
    const job = new Job(keys);
    job.down(0, 365 * 24 * HOUR);
    const events = job.when(passDeadlines, WHO);
    expect(events.map(({ type }) => type)).toEqual(Array(101).fill('run.skipped'));
    expect(events[0].data.until).toBe(events[1].data.slot);
  });

  it('is noticed once by replicas that come back together', () => {
    const job = new Job({});
    expect(job.down(0, 40)).toHaveLength(1);
    job.now += 100;
    expect(job.when(noticeDowntime, { since: MIDNIGHT, toleratedMs: 2500 })).toEqual([]);
  });
});

describe('creation by a ping', () => {
  it('changes no runner that exists', () => {
    const job = new Job({ period: 10 });
    expect(job.when(createByPing, external('job', { period: 99 }))).toEqual([]);
    job.save({ external: undefined, builtin: 'noop' });
    expect(() => job.when(createByPing, external('job', {}))).toThrow('ambiguous slug');
  });

  it('stops at its limit, until one is removed', () => {
    const job = new Job({});
    const create = (name) => job.when(createByPing, external(name, {}));
    for (let index = 0; index < PING_LIMITS.createdRunners; index++) create(`made-${index}`);
    expect(() => create('more')).toThrow('at most 100');
    job.remove('made-0');
    expect(create('more')).toHaveLength(1);
  });
});

describe('in any history', () => {
  const options = { seed: 3, numRuns: 150 };
  const rid = fc.constantFrom(undefined, 'a', 'b', 'c');
  const steps = (...kinds) =>
    fc.array(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.constantFrom(...kinds), rid), { maxLength: 30, size: 'max' });
  const grace = fc.integer({ min: 1, max: 50 });

  it('each slot ends exactly once, and so does each run', () => {
    const property = fc.property(grace, steps('start', 'success', 'fail', 'down'), (grace, history) => {
      const job = new Job({ schedule: '@every 20s', grace });
      let at = 0;
      for (const [wait, kind, rid] of history) {
        if (kind === 'down') job.down(at, at + wait);
        else job.until(at + wait).ping(kind, { rid });
        at += wait;
      }
      const { ended } = job.until(at + 100);
      const slots = ended
        .flatMap(({ slot }) => (slot ? (Date.parse(slot) - MIDNIGHT) / 1000 : []))
        .sort((a, b) => a - b);
      expect(slots).toEqual(
        Array.from({ length: Math.ceil((at + 100 - grace) / 20) - 1 }, (_, index) => 20 * (index + 1)),
      );
      const ids = (runs) => runs.map(({ run_id }) => run_id).sort();
      expect(ids(job.of('runner.completed'))).toEqual(ids(job.of('run.observed')));
      expect(new Set(ids(ended)).size).toBe(ended.length);
    });
    fc.assert(property, options);
  });

  it('a punctual job is never blamed, whenever Midwatch is down', () => {
    const property = fc.property(fc.integer({ min: 0, max: 5 }), steps('up', 'down'), (lag, history) => {
      const job = new Job({ schedule: '@every 20s' });
      let at = 0;
      for (const [wait, kind] of history) {
        const end = at + wait + 3;
        if (kind === 'down') job.down(at, end);
        else for (let second = at + 1; second <= end; second++) if (second % 20 === lag) job.until(second).ping();
        at = end;
      }
      expect(job.until(at).outcomes.join()).not.toContain('failed');
    });
    fc.assert(property, options);
  });

  it('something is due exactly while the runner is not stopped', () => {
    const switches = [pauseRunner, resumeRunner, killRunner, reviveRunner, freezeRunner, unfreezeRunner];
    const property = fc.property(steps('save', 'remove', ...switches), (history) => {
      const job = new Job({ period: 20 });
      let at = 0;
      for (const [wait, step] of history) {
        job.until((at += wait));
        if (step === 'save') job.save({ period: wait });
        else if (step === 'remove') job.remove();
        else if (job.read(watchStream, 'job').rules) job.when(step, { ...WHO, symptom: 'drift' });
        const stopped = isStopped(job.read, 'job');
        expect([activeRules(job.read(watchStream, 'job')) === null, job.due === Infinity]).toEqual([stopped, stopped]);
        expect(job.due).toBeGreaterThan(job.now);
      }
    });
    fc.assert(property, options);
  });
});
