import fc from 'fast-check';
import { NO_PROGRESS, Refusal } from '#libs/contracts';
import { definitionOf, Scenario } from '#libs/testing';
import {
  applyDefinitions,
  cancelRun,
  endAttempt,
  isOpen,
  loseAttempt,
  pauseRunner,
  resumeRunner,
  revisionStream,
  runbookStream,
  runnerStream,
  runStream,
  startAttempt,
  takeSlots,
  triggerRun,
} from '.';
import { lastInLine } from './line';

const START = Date.parse('2027-03-01T12:00:00Z');
const PERIODS = { '@every 2s': 2000, '@every 7s': 7000, '*/5 * * * * *': 5000 };
const SUCCESS = { ...NO_PROGRESS, status: 'succeeded', exit_code: 0, failure_class: null, error: null };
const runner = 'sync';
const by = 'ada';

const keys = fc.record({
  schedule: fc.constantFrom(...Object.keys(PERIODS), undefined),
  overlap: fc.constantFrom('queue', 'queue', 'skip', 'replace', 'allow', undefined),
  catch_up: fc.constantFrom('all', 'latest', 'none'),
  retry_lost: fc.boolean(),
});
const step = (weight, name, argument = fc.nat(50)) => ({ weight, arbitrary: fc.tuple(fc.constant(name), argument) });
const steps = fc.array(
  fc.oneof(
    step(10, 'wait', fc.nat(6000)),
    step(1, 'down', fc.oneof({ weight: 9, arbitrary: fc.nat(30_000) }, { weight: 1, arbitrary: fc.constant(250_000) })),
    step(2, 'restart', fc.nat(1)),
    step(12, 'tick', fc.nat(1)),
    step(8, 'trigger'),
    step(10, 'start'),
    step(5, 'end'),
    step(3, 'lose'),
    step(2, 'endLate'),
    step(6, 'cancel'),
    step(1, 'pause'),
    step(2, 'resume'),
    step(1, 'remove'),
    step(3, 'save', keys),
  ),
  { maxLength: 120, size: 'max' },
);

/** Plays commands against one runner, and notes apart from the decisions which slots are owed. */
class World {
  log = new Scenario([runbookStream, revisionStream, runnerStream, runStream], START);
  owed = [];
  period = undefined;
  paused = false;
  schedulers = [START, START];
  lost = [];

  apply = (change) => this.log.when(applyDefinitions, { runners: [], remove: [], by, ...change });
  events = (...types) => this.log.history.filter(({ type }) => types.includes(type)).map(({ data }) => data);

  open(phase) {
    const runs = this.events('run.queued').map(({ run_id }) => ({ run_id, ...this.log.read(runStream, run_id) }));
    return runs.filter((run) => (phase ? run.phase === phase : isOpen(run)));
  }

  withOne(runs, index, act) {
    if (runs.length > 0) act(runs[index % runs.length]);
  }

  wait(ms) {
    const { period, log } = this;
    if (period && !this.paused) {
      for (let slot = log.now - (log.now % period) + period; slot <= log.now + ms; slot += period) this.owed.push(slot);
    }
    log.now += ms;
  }

  down(ms) {
    this.wait(ms);
    this.schedulers.fill(this.log.now);
  }

  save(keys) {
    this.apply({ runners: [{ definition: definitionOf(runner, keys), file: null }] });
    this.period = PERIODS[keys.schedule];
  }

  remove() {
    this.apply({ remove: [runner] });
    this.period = undefined;
    this.paused = false;
  }

  restart = (which) => (this.schedulers[which] = this.log.now);
  tick = (which) => this.log.when(takeSlots, { runner, missedBefore: this.schedulers[which] - 500 });
  pause = () => this.log.when(pauseRunner, { runner, by }) && (this.paused = true);
  resume = () => this.log.when(resumeRunner, { runner, by }) && (this.paused = false);
  trigger = () => this.log.when(triggerRun, { runner, run_id: `manual_${this.log.history.length}`, by });
  cancel = (index) => this.withOne(this.open(), index, ({ run_id }) => this.log.when(cancelRun, { run_id, by }));
  begin = ({ run_id }) => this.log.when(startAttempt, { run_id, executor: 'one', prompt_version: '1' });
  finish = ({ run_id, attempt, next }) => {
    // Every other time, the executor offers to start the next in line itself.
    const offers = next && this.log.history.length % 2 === 0;
    const successor = offers ? { run_id: next, executor: 'one', prompt_version: '1' } : undefined;
    return this.log.when(endAttempt, { run_id, attempt, result: SUCCESS, successor });
  };
  start = (index) => this.withOne(this.open('ready'), index, this.begin);
  end = (index) => this.withOne(this.open('running'), index, this.finish);
  endLate = (index) => this.withOne(this.lost, index, this.finish);

  lose(index) {
    this.withOne(this.open('running'), index, ({ run_id, attempt }) => {
      this.log.when(loseAttempt, { run_id, attempt, progress: NO_PROGRESS });
      this.lost.push({ run_id, attempt });
    });
  }

  play(name, argument) {
    try {
      this[name](argument);
    } catch (error) {
      if (!(error instanceof Refusal && error.kind === 'not_found')) throw error;
    }
  }

  drain() {
    while (this.tick(0).length > 0);
    do {
      this.open('running').forEach(this.finish);
    } while (this.open('ready').flatMap(this.begin).length + this.open('running').length > 0);
  }
}

function holds(seed, { afterStep = () => {}, atEnd = () => {} }) {
  const property = fc.property(keys, steps, (first, commands) => {
    const world = new World();
    world.save(first);
    for (const [name, argument] of commands) {
      world.play(name, argument);
      afterStep(world);
    }
    world.drain();
    atEnd(world);
  });
  fc.assert(property, { seed, numRuns: 100 });
}

const ids = (runs) => runs.map(({ run_id }) => run_id);

it('covers each slot outside a pause with exactly one run or record', () => {
  holds(1, {
    atEnd(world) {
      const records = world.events('run.queued', 'run.skipped').filter(({ slot }) => slot !== null);
      const covered = records.flatMap(({ slot, until }) => {
        const from = Date.parse(slot);
        return [from, ...world.owed.filter((owed) => owed > from && owed < Date.parse(until))];
      });
      expect(covered).toEqual(world.owed);
      expect(new Set(ids(records)).size).toBe(records.length);
    },
  });
});

it('gives the turn to the oldest open run and no other, in a snapshot of bounded size', () => {
  holds(2, {
    afterStep(world) {
      const inLine = world.open().filter((run) => run.takes_turn);
      const state = world.log.read(runnerStream, runner);
      expect(ids(inLine.filter(({ phase }) => phase !== 'waiting'))).toEqual(ids(inLine.slice(0, 1)));
      expect(lastInLine(world.log.read, state.line)).toBe(inLine.at(-1)?.run_id);
      expect(inLine.map(({ next }) => next)).toEqual(inLine.map((_, index) => inLine[index + 1]?.run_id));
      expect(inLine.slice(1).map(({ behind }) => behind)).toEqual(ids(inLine.slice(0, -1)));
      expect(JSON.stringify(state).length).toBeLessThan(450);
    },
  });
});

it('ends every run once: with runner.completed if it started, and without if not', () => {
  holds(3, {
    atEnd(world) {
      const started = [...new Set(ids(world.events('run.started')))];
      expect(world.open()).toEqual([]);
      expect(ids(world.events('runner.completed')).sort()).toEqual(started.sort());
      expect([...started, ...ids(world.events('run.cancelled'))].sort()).toEqual(
        ids(world.events('run.queued')).sort(),
      );
    },
  });
});
