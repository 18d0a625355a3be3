import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { NO_PROGRESS, OWN_EVENT_PREFIXES } from '#libs/contracts';
import {
  applyDefinitions,
  endAttempt,
  pauseRunner,
  RUN_STREAMS,
  runStream,
  startAttempt,
  takeSlots,
  triggerRun,
} from '#libs/runs';
import { definitionOf, Scenario } from '#libs/testing';
import {
  followRunner,
  LISTENER_CHANGES,
  Listeners,
  listenerStream,
  matchEvent,
  publishEvent,
  retryEvent,
  TRIGGER_STREAMS,
} from '.';
import { passes } from './filter';

const by = 'owner';

class World extends Scenario {
  readonly listeners = new Listeners();
  private matched = 0;

  constructor(runners) {
    super([...RUN_STREAMS, ...TRIGGER_STREAMS], Date.parse('2027-03-01T12:00:00Z'));
    const saved = Object.entries(runners).map(([name, keys]) => ({ definition: definitionOf(name, keys), file: null }));
    this.when(applyDefinitions, { runners: saved, remove: [], by });
  }

  /** Plays the matcher and an executor until nothing is left to do. */
  settle(status = 'succeeded', from = this.matched) {
    for (this.matched = from; this.matched < this.history.length;) {
      const event = this.history[this.matched++];
      if (this.listeners.mayWant(event)) this.when(matchEvent, { event, matches: this.listeners.matches(event) });
      if (LISTENER_CHANGES.includes(event.type) && this.when(followRunner, event).length > 0)
        this.listeners.set(this.read(listenerStream, event.subject));
      const { run_id } = event.data;
      if (run_id === undefined || this.read(runStream, run_id).phase !== 'ready') continue;
      this.when(startAttempt, { run_id, executor: 'e', prompt_version: '1' });
      const result = { ...NO_PROGRESS, status, exit_code: null, failure_class: null, error: null };
      this.when(endAttempt, { run_id, attempt: 1, result });
    }
  }

  run(runner, status?, dry_run?) {
    this.when(triggerRun, { runner, run_id: `run_${this.history.length}`, by, dry_run });
    this.settle(status);
  }

  all(type) {
    return this.history.filter((event) => event.type === type).map(({ data }) => data);
  }
}

it.each([
  [{ status: 'succeeded', 'sum.cents': 5 }, true],
  [{ status: ['failed', 'succeeded'] }, true],
  [{ 'tags.0': 'a', absent: null }, true],
  [{ status: 'succeeded', 'sum.cents': '5' }, false],
  [{ 'status.length': 9 }, false],
  [{ 'constructor.name': 'Object' }, false],
])('the filter %j passes: %s', (filter, expected) => {
  expect(passes({ status: 'succeeded', sum: { cents: 5 }, tags: ['a'] }, { event: 'a.b', filter })).toBe(expected);
});

it.each([
  ['succeeded', ['next']],
  ['failed', ['triage']],
  ['timed_out', ['triage']],
  ['lost', ['triage']],
  ['cancelled', []],
])('a chain follows %s with %j', (status, children) => {
  const world = new World({ root: { chain: { on_complete: ['next'], on_error: ['triage'] } }, next: {}, triage: {} });
  world.run('root', status);
  expect(
    world
      .all('run.queued')
      .slice(1)
      .map(({ runner }) => runner),
  ).toEqual(children);
});

it('records that a chain did not start a paused child', () => {
  const world = new World({ root: { chain: { on_complete: ['next'] } }, next: {} });
  world.when(pauseRunner, { runner: 'next', by });
  world.run('root');
  expect(world.all('run.skipped')).toMatchObject([{ runner: 'next', reason: 'the runner was paused' }]);
});

it('starts nothing from any event of a dry run', () => {
  const on = ['run.queued', 'run.started', 'runner.completed'].map((event) => ({ event }));
  const world = new World({ root: { chain: { on_complete: ['next'] } }, next: { on } });
  world.run('root', 'succeeded', true);
  expect(world.all('run.queued')).toHaveLength(1);
});

it("refuses the slots of a manual runner, without replacing a person's run", () => {
  const world = new World({ careful: { autonomy: 'manual', overlap: 'replace', schedule: '@every 60s' } });
  world.when(triggerRun, { runner: 'careful', run_id: 'run_mine', by });
  world.now += 60_000;
  const take = () => world.when(takeSlots, { runner: 'careful', missedBefore: 0 });
  expect([take(), take()]).toMatchObject([[{ type: 'run.refused', data: { precondition: 'manual_only' } }], []]);
});

it('starts one run for a retry that is asked for twice', () => {
  const world = new World({ root: { chain: { on_error: ['triage'] } }, triage: {} });
  world.run('root', 'failed');
  const [{ position }] = world.all('event.matched');
  const retry = () => world.when(retryEvent, { position, by }).map(({ type }) => type);
  expect([retry(), retry()]).toEqual([['event.retried', 'run.queued'], []]);
});

it('ends every web of chains and triggers within the depth limit, and a second pass adds nothing', () => {
  const names = ['a', 'b', 'c'];
  const trigger = fc.record({
    event: fc.constantFrom('runner.completed', 'run.started', 'run.queued', 'run.refused', 'run.skipped'),
    filter: fc.record({ runner: fc.constantFrom(...names) }),
  });
  const keys = fc.record({
    on: fc.array(trigger, { maxLength: 1 }),
    chain: fc.record({ on_complete: fc.subarray(names, { maxLength: 1 }) }),
    overlap: fc.constantFrom('queue', 'skip', 'allow'),
  });
  const holds = (runners) => {
    const world = new World(runners);
    world.run('a');
    expect(world.all('run.queued').filter(({ depth }) => depth > 10)).toEqual([]);
    expect(world.all('run.refused').filter(({ depth }) => depth !== 11)).toEqual([]);
    const { length } = world.history;
    world.settle('succeeded', 0);
    expect(world.history).toHaveLength(length);
  };
  fc.assert(fc.property(fc.record({ a: keys, b: keys, c: keys }), holds), { seed: 6, numRuns: 40 });
});

describe('an event that names no run', () => {
  const notice = (subject, more = {}) => ({ type: 'notice.settled', subject, data: { notice_id: 'ntc_1' }, ...more });
  const depthsAfter = (event) => {
    const world = new World({ echo: { on: [{ event: event.type }] } });
    for (let round = 0; round < 14; round++) {
      world.given(event);
      world.settle();
    }
    return [...world.all('run.queued'), ...world.all('run.refused')].map(({ depth = 0 }) => depth);
  };

  it.each([
    notice('echo'),
    notice('midwatch'),
    { type: 'dead_letter.parked', subject: 'echo', data: { dead_letter_id: 'dead_1' } },
    { type: 'incident.announced', subject: 'echo', data: { incident: { run_id: null } } },
  ])("is below its subject's runs in its trace, so a loop through $type about $subject ends", (event) => {
    expect(depthsAfter(event)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  });

  it.each([notice('other'), { type: 'invoice.paid', subject: 'echo', data: {} }])(
    'is a root each time for $type about $subject, even in one trace',
    (event) => expect(depthsAfter(event)).toEqual(Array(14).fill(0)),
  );
});

it('takes an event that a later run publishes again as a repeat', () => {
  const world = new World({});
  const event = { event_id: '1', source: '', type: 'invoice.paid', subject: 'shop', by };
  const publish = (run_id) => world.when(publishEvent, { ...event, data: { run_id, invoice: 17 } }).length;
  expect([publish('run_1'), publish('run_2')]).toEqual([2, 0]);
  expect(() => publish('their own')).toThrow('Another event');
});

it("keeps the first part of each of Midwatch's event types from other systems", () => {
  const folder = join(__dirname, '../../contracts/src');
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const source = files.map((file) => readFileSync(join(folder, file), 'utf8'));
  const prefixes = [...source.join('\n').matchAll(/^ {2}'(\w+)\.\w+':/gm)].map(([, prefix]) => prefix);
  expect(prefixes).toContain('runner');
  expect(prefixes.filter((prefix) => !OWN_EVENT_PREFIXES.includes(prefix))).toEqual([]);
});
