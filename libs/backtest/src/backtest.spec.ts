import fc from 'fast-check';
import { checkEveryMs, exemption, healthStream, judgeProduced, recordCheck } from '#libs/health';
import { acknowledgeIncident, incidentStream, liveIncidents, resolveIncident, silenceMonitor } from '#libs/incidents';
import {
  applyMonitors,
  monitorFileStream,
  monitorStream,
  passTime,
  pauseMonitor,
  receiveAttempts,
  resumeMonitor,
} from '#libs/monitors';
import { downtimeStream } from '#libs/pings';
import { readSettings, runbookStream, runnerStream } from '#libs/runs';
import { SUCCEEDED, World, failed, routed } from '../../incidents/test/world';
import { CANARY, monitorOf } from '../../monitors/test/world';
import { backtest, editsOf } from '.';
import { Tally } from './tally';
import { World as Simulated } from './world';

const MINUTE = 60_000;
const SAVING = { externalCheckUrl: CANARY, by: 'ada' };
const SURROUNDINGS = { gatewayUrl: '', hasMail: false, repeatMs: 60 * MINUTE, groupMs: 0 };

/** An installation that really lives through a story, a minute for each step, with the monitor `api` and the runner `sync`. */
class Life extends World {
  readonly began = this.now;
  private readonly produced = [];

  constructor({ monitor = {}, runner = {}, settings = {} }) {
    super({ sync: { schedule: '* * * * *', ...runner } }, settings);
    this['kinds'].push(healthStream, downtimeStream);
    const definition = monitorOf({ monitor: 'api', interval: 60, window: 20, blind_after: 200, ...monitor });
    this.when(applyMonitors, { monitors: [{ definition, file: null }], remove: [], ...SAVING });
  }

  /**
   * A probe passes (P), fails (F), fails with its canary (X) or is silent (-). A run produces (p), produces nothing (0),
   * fails (f) or does not happen (-). A person pauses or resumes (z), silences (s), acknowledges (a), resolves (r), or
   * saves another title (t).
   */
  live(probes, runs = '', deeds = '') {
    for (let step = 0; step < Math.max(probes.length, runs.length); step++) {
      const minute = this.now;
      this.check();
      const file = this.read(monitorFileStream, 'api');
      const slot = Math.ceil((minute - Date.parse(file.first_slot_at)) / MINUTE);
      this.runTo(Date.parse(file.first_slot_at) + slot * MINUTE);
      if ('PFX'.includes(probes[step] ?? '-')) this.report(file.revision, slot, probes[step]);
      this.runTo(minute + MINUTE - 10);
      if (runs[step] === 'f') this.happen('sync', failed('unknown'));
      if (runs[step] === 'p') this.produced.push(this.now + 1);
      if ('p0'.includes(runs[step]))
        this.happen('sync', [SUCCEEDED[0], { ...SUCCEEDED[1], produced: +(runs[step] === 'p') }]);
      this.runTo(minute + MINUTE - 5);
      this.act(deeds[step]);
      this.runTo(minute + MINUTE);
    }
    this.check();
    return this;
  }

  /** Midwatch is away, and says so when it is back. */
  sleep(minutes) {
    const from = new Date(this.now).toISOString();
    this.now += minutes * MINUTE;
    const data = { from, until: new Date(this.now).toISOString() };
    this.given({ type: 'downtime.noticed', subject: 'midwatch', data });
    return this;
  }

  get pages() {
    const firsts = this.history.filter(({ type, data }) => type === 'incident.announced' && data.paging.round > 0);
    const byId = new Map(firsts.reverse().map(({ time, data }) => [data.incident.incident_id, [time, data.incident]]));
    return [...byId.values()].map(([at, { subject, class: name }]) => ({ subject, class: name, at })).reverse();
  }

  async backtest(edited, sinceMinute = 0) {
    const other = new Life(edited);
    const change = (kind, name, of) => ({ kind, name, before: of(this.read), after: of(other.read) });
    const edits = editsOf([
      change('monitor', 'api', (read) => ({ ...read(monitorFileStream, 'api').definition, title: undefined })),
      change('runner', 'sync', (read) => read(runbookStream, 'sync').definition),
      change('settings', 'midwatch', readSettings),
    ]);
    const read = ({ types, recent, runners }) =>
      this.history
        .filter(
          ({ type, time, subject }) =>
            types.includes(type) ||
            (recent.types.includes(type) && Date.parse(time) >= recent.from) ||
            (type === 'runner.completed' && runners.includes(subject)),
        )
        .map((event) => [event]);
    const period = { since: this.began + sinceMinute * MINUTE, until: this.now };
    return backtest({ read, pause: async () => undefined }, edits, period, SURROUNDINGS);
  }

  private runTo(time) {
    for (let due; (due = Date.parse(monitorStream.dueAt(this.read(monitorStream, 'api')))) <= time;) {
      this.pass(Math.max(0, due - this.now));
      this.when(passTime, { monitor: 'api' });
    }
    this.pass(time - this.now);
  }

  private report(revision, slot, outcome) {
    const attempt = { monitor: 'api', revision, slot, probe: 'home', number: 1, duration_ms: 1 };
    const attempts = [{ ...attempt, passed: outcome === 'P', canary_passed: outcome === 'F' }];
    this.given(...receiveAttempts(this.read, { prober: 'local', attempts }, new Date(this.now)).events);
  }

  private check() {
    const { definition } = this.read(runbookStream, 'sync');
    const rules = definition.health?.productivity;
    if (!rules) return;
    const activeSince = Date.parse(this.read(runnerStream, 'sync').active_since);
    const expectation = { ...rules, max_runtime_seconds: 300, stopped: false, activeSince, gaps: [] };
    const count = this.produced.filter((time) => time >= this.now - rules.window * 1000).length;
    const results = [exemption(expectation, this.now) ?? judgeProduced(expectation, count, this.now)];
    const repeatAfterMs = checkEveryMs(definition) * 0.9;
    this.when(recordCheck, { runner: 'sync', layer: 'productivity', results, began: this.now, repeatAfterMs });
    this.pass(0);
  }

  private act(deed) {
    const { paused, definition } = this.read(monitorFileStream, 'api');
    const paged = liveIncidents(this.read, 'api').find(({ incident }) => incident.paged && incident.status === 'open');
    const answer = { incident_id: paged?.incident.incident_id, by: 'ada' };
    if (deed === 'z' && paused) this.when(resumeMonitor, { monitor: 'api', ...SAVING });
    if (deed === 'z' && !paused) this.when(pauseMonitor, { monitor: 'api', by: 'ada' });
    if (deed === 's') this.when(silenceMonitor, { monitor: 'api', seconds: 150, by: 'ada' });
    if (deed === 'a' && paged) this.when(acknowledgeIncident, answer);
    if (deed === 'r' && paged) this.when(resolveIncident, answer);
    const monitors = [{ definition: { ...definition, title: `${this.now}` }, file: null }];
    if (deed === 't') this.when(applyMonitors, { monitors, remove: [], ...SAVING });
  }
}

const streaks = (letters, longest) =>
  fc
    .array(fc.tuple(fc.constantFrom(...letters), fc.integer({ min: 1, max: longest })), { minLength: 8, maxLength: 14 })
    .map((parts) => parts.map(([letter, length]) => letter.repeat(length)).join(''));
const deedsOf = (letters) => fc.array(fc.constantFrom(...letters.padEnd(30)), { minLength: 50, maxLength: 50 });
const upTo = (max) => fc.integer({ min: 1, max });
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const hours = fc.tuple(upTo(20), upTo(15)).map(([from, length]) => {
  const clock = (minute) => `12:${String(minute).padStart(2, '0')}`;
  return { from: clock(from), to: clock(from + length), timezone: 'UTC' };
});
const rules = fc
  .record({
    monitor: fc.record({ confirm: upTo(4), recover: upTo(4), blind_after: fc.constantFrom(130, 250) }),
    runner: fc.record({
      alerts: upTo(4).map((stopped_after) => routed({ stopped_after }).alerts),
      time_bounded: fc.constantFrom(true, true, true, false),
      depends_on: maybe(fc.constant(['api'])),
      health: maybe(fc.record({ window: upTo(6).map((minutes) => minutes * 60), min: upTo(2) })).map(
        (productivity) => ({
          every: 60,
          productivity,
        }),
      ),
    }),
    settings: fc.record({ quiet_hours: maybe(hours), maintenance: maybe(fc.tuple(hours)) }),
  })
  .map((made) => JSON.parse(JSON.stringify(made)));

const line = ({ subject, class: name, at }) => `${at} ${subject} ${name}`;
const minutes = (life, pages) => pages.map(({ at }) => Math.floor((Date.parse(at) - life.began) / MINUTE));
/** Long enough for every incident to end. */
const CALM = ['P'.repeat(8), 'p'.repeat(8)];

describe('a backtest', () => {
  it('gives exactly the pages of an installation that had the edits all along', async () => {
    const seen = { added: 0, dropped: 0, moved: 0 };
    const story = fc.tuple(streaks('PPFFX-', 5), streaks('pp0f-', 5), deedsOf('zzst'));
    await fc.assert(
      fc.asyncProperty(rules, rules, story, async (before, after, steps) => {
        const [real, other] = [before, after].map((keys) => new Life(keys).live(...steps).live(...CALM));
        const result = await real.backtest(after);
        const gone = [...result.dropped, ...result.moved.map((page) => ({ ...page, at: page.was_at }))].map(line);
        const isPast = (text) => text.slice(0, 24) <= result.until;
        expect(real.pages.map(line)).toEqual(expect.arrayContaining(gone.filter(isPast)));
        const kept = real.pages.map(line).filter((text) => !gone.includes(text));
        const expected = [...kept, ...result.added.map(line), ...result.moved.map(line)].filter(isPast);
        expect(expected.sort()).toEqual(other.pages.map(line).sort());
        expect(result.pages).toEqual({
          recorded: real.pages.length,
          before: real.pages.length,
          after: other.pages.length,
        });
        expect(result.unjudged).toEqual([]);
        for (const change of Object.keys(seen)) seen[change] += result[change].length;
      }),
      { seed: 7, numRuns: 30 },
    );
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(10);
  });

  it('simulates the real pages from any start, with what people did, and finds no difference without an edit', async () => {
    const story = fc.tuple(streaks('PPFFX-', 8), streaks('pp0f-', 8), deedsOf('zzstaarr'));
    await fc.assert(
      fc.asyncProperty(rules, story, upTo(45), async (keys, steps, since) => {
        const real = new Life(keys).live(...steps).live(...CALM);
        const sent = minutes(real, real.pages).filter((minute) => minute >= since).length;
        const same = { added: [], dropped: [], moved: [], unjudged: [] };
        expect(await real.backtest(keys, since)).toMatchObject({
          ...same,
          pages: { recorded: sent, before: sent, after: sent },
        });
        // With this edit the attempts are judged again, in both simulations.
        const edited = { ...keys, monitor: { ...keys.monitor, confirm: keys.monitor.confirm + 1 } };
        expect((await real.backtest(edited, since)).pages.before).toBe(sent);
      }),
      { seed: 7, numRuns: 25 },
    );
  });

  it('drops the pages of the shorter outages when confirm is raised, and moves the others', async () => {
    const life = new Life({}).live('PFFPPFFFPPFFFFFPPFPP');
    const { added, dropped, moved } = await life.backtest({ monitor: { confirm: 4 } });
    expect([added, dropped]).toEqual([[], life.pages.slice(0, 2)]);
    expect(moved).toMatchObject([{ was_at: life.pages[2].at }]);
    expect(minutes(life, moved)).toEqual([13]);
  });

  it('joins outages when recover is raised, and splits them when it is lowered', async () => {
    const life = new Life({}).live('FFPFFPPFFPPP');
    const [raised, lowered] = await Promise.all([3, 1].map((recover) => life.backtest({ monitor: { recover } })));
    expect([raised.added, minutes(life, raised.dropped), raised.moved]).toEqual([[], [8], []]);
    expect([minutes(life, lowered.added), lowered.dropped, lowered.moved]).toEqual([[4], [], []]);
  });

  it('counts a streak that began before the period, and does not page again for an outage that was open', async () => {
    const life = new Life({}).live(`P${'F'.repeat(40)}PPPFFFPP`);
    const edited = { monitor: { confirm: 3 } };
    for (const since of [30, 46]) {
      const { added, dropped, moved } = await life.backtest(edited, since);
      expect([added, dropped, minutes(life, moved)]).toEqual([[], [], [46]]);
    }
  });

  it('does not let the answer to a page end one that would have been held', async () => {
    const life = new Life({}).live('FFFFFFFFFFPP', '', '  a');
    const { dropped, moved } = await life.backtest({
      settings: { quiet_hours: { from: '12:00', to: '12:08', timezone: 'UTC' } },
    });
    expect([dropped, moved]).toMatchObject([[], [{ at: '2027-03-01T12:08:00.000Z' }]]);
  });

  it('shows a page that would still be held as moved to the end of its hold', async () => {
    const life = new Life({}).live('FFF');
    const { dropped, moved } = await life.backtest({
      settings: { quiet_hours: { from: '12:00', to: '18:00', timezone: 'UTC' } },
    });
    expect([dropped, moved]).toMatchObject([[], [{ at: '2027-03-01T18:00:00.000Z' }]]);
  });

  it("blames nobody for Midwatch's own downtime", async () => {
    const life = new Life({}).live('PPP', 'ppp').sleep(30).live('PPP', 'ppp');
    const runner = { health: { productivity: { window: 300, min: 1 } } };
    expect(await life.backtest({ monitor: { confirm: 1 }, runner })).toMatchObject({ pages: { before: 0, after: 0 } });
  });

  it('keeps no incident that is over', async () => {
    const life = new Life({ runner: routed({ stopped_after: 1 }) });
    const sizes = [];
    for (let count = 0; count < 500; count++) {
      for (const outcome of [failed('unknown'), SUCCEEDED]) life.happen('sync', outcome);
      // The story's own alerter looks at every incident that it has ever seen.
      life['incidents'].clear();
    }
    const { put } = Simulated.prototype;
    const spy = jest.spyOn(Simulated.prototype, 'put').mockImplementation(function (...args) {
      sizes.push(this.all(incidentStream).size);
      put.apply(this, args);
    });
    const { dropped } = await life.backtest({ runner: routed({ stopped_after: 2 }) }).finally(() => spy.mockRestore());
    expect(dropped).toHaveLength(500);
    expect(sizes.reduce((most, size) => Math.max(most, size))).toBeLessThan(250);
  });
});

describe('edits', () => {
  const unjudged = (kind, before, after) =>
    editsOf([{ kind, name: 'x', before, after }]).unjudged.map(({ key }) => key);

  it.each([
    ['monitor', { interval: 30, confirm: 2, title: 'a' }, { interval: 10, confirm: 3, title: 'b' }, ['interval']],
    ['monitor', { production: true }, { production: false, quorum: 1 }, ['production', 'quorum']],
    ['monitor', undefined, { confirm: 2 }, [null]],
    [
      'runner',
      { alerts: { page: 'a', stopped_after: 3 } },
      { alerts: { page: 'b', stopped_after: 1 } },
      ['alerts.page'],
    ],
    ['runner', {}, { health: { every: 5, productivity: { window: 60, min: 1 } } }, ['health.every']],
    ['runner', {}, { health: { productivity: { window: 60, min: 1, sql: 'select 1' } } }, ['health.productivity']],
    ['runner', { a_key_of_the_future: 1 }, {}, ['a_key_of_the_future']],
    ['settings', undefined, { quiet_hours: {}, budget: { per_day_usd: 1 } }, ['budget']],
  ])('of a %s from %j to %j leave %j unjudged', (kind, before, after, keys) => {
    expect(unjudged(kind, before, after)).toEqual(keys);
  });
});

it('tallies what was produced within the time that it keeps', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(30), fc.nat(3), fc.nat(50)), { minLength: 30 }), (steps) => {
      const [tally, runs] = [new Tally(50), []];
      let now = 0;
      for (const [gap, produced, back] of steps) {
        tally.add((now += gap), produced);
        runs.push({ time: now, produced });
        expect(tally.since(now - back)).toBe(
          runs.reduce((sum, run) => sum + (run.time >= now - back ? run.produced : 0), 0),
        );
      }
    }),
    { seed: 7, numRuns: 20 },
  );
});
