import { CANARY, NAME, World, monitorOf } from '../test/world';
import {
  UnwelcomeProber,
  answerManualCheck,
  applyMonitors,
  assignmentsOf,
  createProber,
  manualCheckResult,
  monitorFileStream,
  monitorWarnings,
  pauseMonitor,
  requestManualCheck,
  resumeMonitor,
  revocationWarnings,
  revokeProber,
  waitingChecks,
} from '.';

const HOME = { home: { network: 'a', canary: true } };
const TWO = { home: { network: 'a', canary: false }, cloud: { network: 'b', canary: false } };
const MINUTE = 60_000;
const by = 'owner';
const iso = (time) => new Date(time).toISOString();
const typesOf = (events) => events.map(({ type }) => type);
const canaries = (world) => world.file.probes.map(({ canary_url, canary_filled }) => [canary_url, canary_filled]);
const pause = (world) => world.when(pauseMonitor, { monitor: NAME, by });
const resume = (world, externalCheckUrl = CANARY) => world.when(resumeMonitor, { monitor: NAME, by, externalCheckUrl });
const downtime = (from, until) => ({
  type: 'downtime.noticed',
  subject: 'midwatch',
  data: { from: iso(from), until: iso(until) },
});

describe('a revision', () => {
  it('fills every probe of one network, and follows the setting only at a change or a resume', () => {
    const world = new World();
    const definition = monitorOf({ probes: { x: { prober: 'local' }, y: { prober: 'local' } } });
    world.save(definition, 'https://one.test/');
    expect(world.save(definition, 'https://two.test/')).toEqual([]);
    expect(canaries(world)).toEqual(Array(2).fill(['https://one.test/', true]));
    world.save({ ...definition, confirm: 3 }, 'https://two.test/');
    expect(canaries(world)).toEqual(Array(2).fill(['https://two.test/', true]));
    pause(world);
    resume(world, 'https://three.test/');
    expect(canaries(world)).toEqual(Array(2).fill(['https://three.test/', true]));
    expect(world.file.revision).toBe(3);
  });

  it('keeps a given canary, and leaves two networks and a monitor out of production alone', () => {
    expect(canaries(World.with({ ...HOME, other: { network: 'a', canary: false } }))).toEqual([
      [CANARY, false],
      [null, false],
    ]);
    expect(canaries(World.with(TWO))).toEqual(Array(2).fill([null, false]));
    expect(canaries(World.with({ home: TWO.home }, { production: false }))).toEqual([[null, false]]);
  });

  it('takes two spellings of a label for one network', () => {
    const world = World.with({ x: { network: 'My  Host', canary: false }, y: { network: 'my host', canary: false } });
    expect(canaries(world)).toEqual(Array(2).fill([CANARY, true]));
  });

  it('is refused when the external check URL is empty, unless the monitor is paused', () => {
    const world = new World();
    expect(() => world.save(monitorOf(), '')).toThrow(/ledger.*external_check_url is empty/);
    world.save(monitorOf());
    pause(world);
    world.save(monitorOf({ confirm: 3 }), '');
    expect(assignmentsOf(world.file)).toEqual([]);
    expect(() => resume(world, '')).toThrow(/external_check_url/);
  });

  it('is refused for a prober that is unknown or revoked', () => {
    const world = World.with(TWO);
    expect(() => world.save(monitorOf({ probes: { x: { prober: 'no such' } } }))).toThrow(/no such, which does not/);
    world.when(revokeProber, { prober_id: 'cloud', by });
    expect(() => world.save({ ...world.file.definition, confirm: 3 })).toThrow(/cloud, which is revoked/);
  });

  it('spreads phases over the interval', () => {
    const world = new World();
    const monitors = Array.from({ length: 600 }, (_, n) => ({
      definition: monitorOf({ monitor: `m${n}` }),
      file: null,
    }));
    world.when(applyMonitors, { monitors, remove: [], externalCheckUrl: CANARY, by });
    const perTenth = Array(10).fill(0);
    for (const { first_slot_at } of world.logged('monitor.saved'))
      perTenth[Math.floor((Date.parse(first_slot_at) - world.now) / 3000)] += 1;
    expect(perTenth).toHaveLength(10);
    expect(Math.min(...perTenth)).toBeGreaterThan(35);
    expect(Math.max(...perTenth)).toBeLessThan(85);
  });

  it('warns when one lost prober would leave it unable to fail', () => {
    const vouched = { home: HOME.home, cloud: { network: 'b', canary: true } };
    const three = { ...TWO, far: { network: 'c', canary: false } };
    const warnings = (probes, keys?) => monitorWarnings([World.with(probes, keys).file, null]);
    expect(warnings(TWO)).toEqual([expect.stringContaining('lost the prober home or cloud')]);
    expect(warnings({ ...TWO, ...HOME })).toEqual([expect.stringContaining('lost the prober home.')]);
    expect(warnings(TWO, { production: false, quorum: 2 })).toHaveLength(1);
    expect([warnings(vouched), warnings(three), warnings(TWO, { production: false })]).toEqual([[], [], []]);
  });

  it.each([
    [{ http: { url: 'https://canary.test/health' } }, 1],
    [{ http: undefined, tls: { host: 'canary.test', port: 443 } }, 1],
    [{ http: { url: 'https://www.canary.test/' } }, 0],
  ])('warns of a canary that would die with the target: %j', (keys, count) => {
    const warnings = monitorWarnings([World.with(HOME, keys).file]);
    expect(warnings.filter((warning) => warning.includes('on its own target'))).toHaveLength(count);
  });

  it('warns while it counts on a revoked prober', () => {
    const world = World.with(TWO);
    const warnings = (paused = false) => revocationWarnings(world.read, [{ ...world.file, paused }, null]);
    expect(warnings()).toEqual([]);
    world.when(revokeProber, { prober_id: 'cloud', by });
    expect(warnings()).toEqual([expect.stringContaining('cloud is revoked, and still has probes of ledger,')]);
    expect(warnings(true)).toEqual([]);
  });

  it('starts new streaks, keeps an open outage, and stores older attempts without moving', () => {
    const world = World.with(HOME);
    world.play(0, 'FFP');
    const old = world.attempt([3, 'home', 1, true]);
    const oldStart = world.startOf(3);
    world.save({ ...world.file.definition, title: 'Ledger' });
    world.runTo(oldStart);
    expect(world.hand('home', [old, old])).toEqual(['accepted', 'duplicate']);
    expect(world.standing.state).toBe('unknown');
    world.play(1, 'P');
    expect([world.standing.state, world.logged('outage.resolved')]).toEqual(['failing', []]);
    world.play(2, 'P');
    expect(world.logged('outage.resolved')).toMatchObject([{ outage: 1 }]);
    world.play(3, 'PPPPP');
    expect(world.hand('home', [old])).toEqual(['late']);
    expect([world.standing.older, world.logged('outage.opened').length]).toEqual([[], 1]);
  });
});

describe('who may report', () => {
  it('takes an attempt from 5 s before its slot to the end of its window', () => {
    const world = World.with(TWO);
    const at = (time, row) => ((world.now = time), world.report(row)[0]);
    expect(at(world.startOf(1) - 5001, [1, 'home', 1, true])).toBe('early');
    expect(at(world.startOf(1) - 5000, [1, 'home', 1, true])).toBe('accepted');
    expect(at(world.startOf(1) + 70_000, [1, 'cloud', 1, true])).toBe('accepted');
    expect(at(world.startOf(2) + 70_001, [2, 'cloud', 1, true])).toBe('late');
  });

  it('does not reopen a window for a replica whose clock is behind', () => {
    const world = World.with(HOME);
    world.play(0, '---P');
    world.now = world.startOf(0);
    expect(world.report([0, 'home', 1, true])).toEqual(['late']);
  });

  it('refuses what is not the prober’s, or not whole, and stores nothing', () => {
    const world = World.with({ ...TWO, ...HOME });
    world.runTo(world.startOf(0));
    const good = world.attempt([0, 'home', 1, true]);
    const before = world.history.length;
    const others = [{ probe: 'cloud' }, { probe: 'none' }, { monitor: 'none' }, { revision: 2 }];
    const broken = [{ number: 2 }, { passed: false }];
    const hand = (changes) =>
      world.hand(
        'home',
        changes.map((change) => ({ ...good, ...change })),
      );
    expect(hand(others)).toEqual(Array(4).fill('not_assigned'));
    expect(hand(broken)).toEqual(['invalid', 'invalid']);
    expect(world.history).toHaveLength(before);
    pause(world);
    expect(hand([{}])).toEqual(['not_assigned']);
    world.when(revokeProber, { prober_id: 'home', by });
    expect(() => hand([{}])).toThrow(UnwelcomeProber);
  });
});

describe('an outage', () => {
  const late = (world, slots, passed) => world.report(...slots.map((slot) => [slot, 'home', 1, passed, true]));

  it('quotes the error that confirmed it, and the canary that vouched for it', () => {
    const world = World.with(HOME, { confirm: 1 });
    world.runTo(world.startOf(0));
    world.hand('home', [{ ...world.attempt([0, 'home', 1, false, true]), error: 'expected 200, saw 503' }]);
    expect(world.logged('outage.opened')).toMatchObject([
      {
        symptom: 'probe home on a failed (expected 200, saw 503), while its canary passed',
        started_at: iso(world.startOf(0)),
      },
    ]);
  });

  it('keeps its number when late evidence moves its start', () => {
    const world = World.with(HOME, { window: 150 });
    world.play(0, '---FF');
    late(world, [0, 1, 2], false);
    world.play(5, 'FFFFFFPP');
    expect(world.logged('outage.opened')).toHaveLength(1);
    expect(world.logged('outage.resolved')).toMatchObject([{ outage: 1, ended_at: iso(world.startOf(11)) }]);
  });

  it('is opened and resolved together when it had ended before it was found, beside one that is open', () => {
    const world = World.with(HOME, { window: 600 });
    world.play(0, '--PPFF');
    late(world, [0, 1], false);
    expect(world.logged('outage.opened').map(({ outage, over }) => [outage, over])).toEqual([
      [1, undefined],
      [2, true],
    ]);
    expect([world.logged('outage.resolved'), world.standing.state]).toMatchObject([[{ outage: 2 }], 'failing']);
  });

  it('outlasts a pause, and ends with its monitor, whose successor counts on', () => {
    const world = World.with(HOME);
    world.play(0, 'FF');
    expect(typesOf(pause(world))).toEqual(['monitor.paused', 'monitor.state_changed']);
    expect(world.due).toBeNaN();
    const removal = world.when(applyMonitors, { monitors: [], remove: [NAME], externalCheckUrl: '', by });
    expect(typesOf(removal)).toEqual(['outage.resolved', 'monitor.removed']);
    expect(world.read(monitorFileStream, NAME).removed).toBe(true);
    world.save(world.file.definition);
    world.play(0, 'FF');
    expect(world.logged('outage.opened').map(({ outage }) => outage)).toEqual([1, 2]);
  });
});

describe('blindness', () => {
  it('follows silence by blind_after, names the prober, and ends with evidence', () => {
    const world = World.with(TWO);
    world.play(0, 'P');
    const expired = world.startOf(1) + 70_001;
    expect(world.due).toBe(expired);
    world.runTo(expired + 15 * MINUTE - 1);
    expect([world.standing.state, world.logged('monitor.blinded')]).toEqual(['unknown', []]);
    world.runTo(expired + 60 * MINUTE);
    expect(world.logged('monitor.blinded')).toMatchObject([
      { symptom: expect.stringContaining('cloud on b is silent') },
    ]);
    world.play(200, 'P');
    expect(typesOf(world.history.slice(-2))).toEqual(['monitor.state_changed', 'monitor.sighted']);
  });

  it('counts degraded and unknown time together, and names the failed canary', () => {
    const world = World.with(HOME, { blind_after: 300 });
    world.play(0, 'PX-----XXXX');
    expect(world.due).toBe(world.startOf(1) + 5 * MINUTE);
    world.runTo(world.due);
    expect(world.logged('monitor.blinded')[0].symptom).toMatch(/home on a failed, and so did its canary/);
    expect(typesOf(pause(world))).toContain('monitor.sighted');
  });

  it('owes nothing before its first slot, and nothing at all out of production', () => {
    const daily = World.with(HOME, { interval: 86_400 });
    expect(daily.due).toBeGreaterThan(daily.startOf(0) + 15 * MINUTE);
    const casual = World.with(HOME, { production: false });
    casual.play(0, 'P');
    casual.runTo(casual.now + 600 * MINUTE);
    expect([casual.standing.state, casual.logged('monitor.blinded')]).toEqual(['unknown', []]);
  });

  it('blames nobody for Midwatch’s own downtime', () => {
    const world = World.with(HOME);
    world.play(0, 'P');
    world.given(downtime(world.now, (world.now += 600 * MINUTE)));
    world.runTo(world.now);
    expect(world.logged('monitor.state_changed').at(-1)).toMatchObject({ state: 'unknown', excused: true });
    expect(world.due).toBe(world.now + 15 * MINUTE);
    expect(world.logged('monitor.blinded')).toEqual([]);
  });

  it('stops its count through a downtime, and then goes on', () => {
    const world = World.with(HOME);
    world.play(0, 'P');
    world.runTo(world.due + 10 * MINUTE);
    world.given(downtime(world.now, (world.now += 600 * MINUTE)));
    world.runTo(world.now + 5 * MINUTE - 1);
    expect(world.logged('monitor.blinded')).toEqual([]);
    world.runTo(world.now + 1);
    expect(world.logged('monitor.blinded')).toHaveLength(1);
  });
});

describe('a manual check', () => {
  it('takes one answer from each probe’s own prober, and moves no streak', () => {
    const world = World.with(TWO, { confirm: 1 });
    world.when(createProber, { prober_id: 'other', network_label: 'c', by });
    const before = world.standing;
    world.when(requestManualCheck, { monitor: NAME, check_id: 'c1', by });
    const answer = (prober, probe) =>
      world.when(answerManualCheck, { prober, check_id: 'c1', attempt: world.attempt([0, probe, 1, false]) }).length;
    const result = () => manualCheckResult(world.read, 'c1', new Date(world.now));
    expect([answer('other', 'home'), answer('home', 'home'), answer('home', 'home')]).toEqual([0, 1, 0]);
    expect([result(), waitingChecks(world.read, new Date(world.now))]).toMatchObject([undefined, [{ probe: 'cloud' }]]);
    world.now += MINUTE;
    expect(answer('cloud', 'cloud')).toBe(0);
    expect(result()).toMatchObject({ passed: false, silent: ['cloud'], attempts: [{ probe: 'home' }] });
    expect(world.standing).toEqual(before);
  });
});

it('keeps a snapshot of the same size through a long history, and does not clamp a streak', () => {
  const world = World.with(TWO);
  world.play(0, 'PPPP');
  const size = JSON.stringify(world.standing).length;
  world.play(4, `${'FFFPPP-'.repeat(100)}${'P'.repeat(500)}`);
  expect(JSON.stringify(world.standing).length).toBeLessThan(size + 12);
  expect(world.standing).toMatchObject({ outages: 100, history: { passing: 497 } });
});
