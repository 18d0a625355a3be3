import { definitionOf, Scenario } from '#libs/testing';
import {
  applyDefinitions,
  parseSchedule,
  pauseRunner,
  readSettings,
  resumeRunner,
  revisionStream,
  runbookStream,
  runnerStream,
  runStream,
  setExternalCheck,
  settingsStream,
  takeSlots,
} from '.';

const NOON = Date.parse('2027-03-01T12:00:00Z');
const runner = 'sync';
const by = 'ada';
let log;

const at = (seconds) => (log.now = NOON + seconds * 1000);
const second = (time) => (Date.parse(time) - NOON) / 1000;
/** As "queued 10", or "skipped 10-40" for a stretch. */
const slots = (events) =>
  events
    .filter(({ data }) => data.slot)
    .map(({ type, data }) => `${type.slice(4)} ${second(data.slot)}${data.until ? `-${second(data.until)}` : ''}`);
const apply = (change) => log.when(applyDefinitions, { runners: [], remove: [], by, ...change });
const save = (keys) =>
  apply({ runners: [{ definition: definitionOf(runner, { schedule: '@every 10s', ...keys }), file: null }] });
const tick = (seconds, missedBefore = 0) => at(seconds) && log.when(takeSlots, { runner, missedBefore });
const comeBack = (seconds) => tick(seconds, NOON + seconds * 1000);
const nextSlot = () => second(log.read(runnerStream, runner).next_slot);

beforeEach(() => {
  log = new Scenario([settingsStream, runbookStream, revisionStream, runnerStream, runStream], NOON);
});

describe('a slot', () => {
  it('is taken when it is due, and once', () => {
    save();
    expect(slots([...tick(9.999), ...tick(10), ...tick(10)])).toEqual(['queued 10']);
  });

  it('is skipped by default while the last run has not ended', () => {
    save();
    expect(slots([...tick(10), ...tick(20)])).toEqual(['queued 10', 'skipped 20']);
  });

  it('is not missed because a scheduler at work is late', () => {
    save({ overlap: 'allow', catch_up: 'none' });
    expect(slots([...tick(25), ...tick(25), ...tick(25)])).toEqual(['queued 10', 'queued 20']);
  });

  it('follows its own time zone when two runners share a cron', () => {
    expect(parseSchedule('0 9 * * *', 'Asia/Tokyo')).toMatchObject({ timezone: 'Asia/Tokyo' });
    expect(parseSchedule('0 9 * * *', 'UTC')).toMatchObject({ timezone: 'UTC' });
  });
});

describe('after downtime', () => {
  it.each([
    ['all', ['queued 10', 'queued 20', 'queued 30']],
    ['latest', ['skipped 10', 'skipped 20', 'queued 30']],
    ['none', ['skipped 10', 'skipped 20', 'skipped 30']],
  ])('catch_up: %s', (catch_up, expected) => {
    save({ catch_up });
    expect(slots(comeBack(35))).toEqual(expected);
    expect(nextSlot()).toBe(40);
  });

  it('latest makes up nothing when a slot is on time', () => {
    save();
    expect(slots([...comeBack(30), ...comeBack(30)])).toEqual(['skipped 10', 'skipped 20', 'queued 30']);
  });

  it.each(['skip', 'replace', 'queue'])('all runs the slots in turn, with overlap: %s', (overlap) => {
    save({ catch_up: 'all', overlap });
    const [a, b, c] = comeBack(35).map(({ data }) => data);
    expect([a.behind, b.behind, c.behind]).toEqual([undefined, a.run_id, b.run_id]);
  });

  it('all runs the newest 1,000 slots, and one record stands for the rest', () => {
    save({ catch_up: 'all', overlap: 'allow' });
    const newest = Array.from({ length: 1000 }, (_, index) => `queued ${5010 + index * 10}`);
    expect(slots(comeBack(15_005))).toEqual(['skipped 10-5010', ...newest]);
  });

  it.each(['@every 1s', '* * * * * *', '0 3 * * *'])('of ten years, %s leaves a bounded record', (schedule) => {
    save({ schedule, timezone: 'Europe/Berlin' });
    const first = nextSlot();
    const events = comeBack(10 * 365 * 86_400 + 0.5);
    expect(events.map(({ type }) => type)).toEqual([...Array(100).fill('run.skipped'), 'run.queued']);
    expect(slots(events)[0]).toBe(`skipped ${first}-${second(events[1].data.slot)}`);
  });
});

describe('a pause', () => {
  const pause = () => log.when(pauseRunner, { runner, by });
  const resume = () => log.when(resumeRunner, { runner, by });

  it('is not made up, and outlasts a save', () => {
    save({ catch_up: 'all' });
    pause();
    save({ catch_up: 'all', schedule: '@every 5s' });
    expect([...pause(), ...tick(61)]).toEqual([]);
    resume();
    expect([...resume(), ...comeBack(62)]).toEqual([]);
    expect(nextSlot()).toBe(65);
  });

  it('records the slots that were due and not taken', () => {
    save();
    at(35);
    expect(slots(pause())).toEqual(['skipped 10-30', 'skipped 30']);
  });

  it('gives no run to a recorded slot when it is resumed by a clock that is behind', () => {
    save();
    at(31);
    pause();
    at(29);
    resume();
    expect(nextSlot()).toBe(40);
  });

  it('of a runner that is not there is refused', () => {
    expect(pause).toThrow('There is no runner named "sync"');
  });
});

describe('saving', () => {
  it('the same definition appends nothing', () => {
    save();
    expect(save()).toEqual([]);
  });

  it('another key keeps a due slot', () => {
    save();
    at(11);
    save({ title: 'Sync' });
    expect(tick(11)).toMatchObject([{ type: 'run.queued', data: { revision: 2, slot: '2027-03-01T12:00:10.000Z' } }]);
  });

  it('another schedule records a due slot and starts from now', () => {
    save();
    at(11);
    expect(slots(save({ schedule: '@every 2s' }))).toEqual(['skipped 10']);
    expect(nextSlot()).toBe(12);
  });

  it('after a removal goes on with the revisions, and repeats no slot', () => {
    save();
    tick(10);
    apply({ remove: [runner] });
    expect([...apply({ remove: [runner] }), ...tick(20)]).toEqual([]);
    at(9);
    expect(save()).toMatchObject([{ data: { revision: 2 } }]);
    expect(nextSlot()).toBe(20);
  });

  it('settings leaves alone the canary that the API set', () => {
    const settings = { owner_email: 'ops@example.org' };
    log.when(setExternalCheck, { url: 'http://127.0.0.1/', by });
    apply({ settings });
    expect(readSettings(log.read)).toEqual({ ...settings, external_check_url: 'http://127.0.0.1/' });
    expect(apply({ settings })).toEqual([]);
  });
});
