import fc from 'fast-check';
import { applyMonitors, pauseMonitor, resumeMonitor } from '#libs/monitors';
import { entryOf, explain, readIncident, resolveIncident, silenceMonitor } from '.';
import { HOUR, KILLED, REVIVED, World, failed } from '../test/world';

const by = 'ada';
const externalCheckUrl = 'http://127.0.0.1/canary';
const QUIET = { from: '11:00', to: '12:30', timezone: 'UTC' };
/** Two slots to recover, and the time to report them. */
const RECHECK_MS = 63_000;
const state = (name, more) => [
  'monitor.state_changed',
  { monitor: 'api', state: name, reason: 'home failed', ...more },
];
const opened = (outage, more) => ['outage.opened', { monitor: 'api', outage, slot: 1, symptom: 'HTTP 500', ...more }];
const ended = (outage) => ['outage.resolved', { monitor: 'api', outage }];
const DOWN = [opened(1), state('failing')];
const UP = [ended(1), state('healthy')];
const BLIND = ['monitor.blinded', { monitor: 'api', symptom: 'the prober local is silent' }];
const SIGHTED = ['monitor.sighted', { monitor: 'api' }];
const newest = (world) => world.history.findLast(({ type }) => type === 'notice.queued').data;

function watching(keys = {}, settings = {}, runners = { db: {} }) {
  const world = new World(runners, settings);
  const definition = {
    monitor: 'api',
    http: { url: 'http://127.0.0.1/' },
    ...{ interval: 30, timeout: 10, retries: 1, confirm: 2, recover: 2, window: 70, blind_after: 900 },
    production: true,
    public: false,
    probes: { local: { prober: 'local' } },
    alerts: { page: 'phone', log: 'log' },
    ...keys,
  };
  world.when(applyMonitors, { monitors: [{ definition, file: null }], remove: [], externalCheckUrl, by });
  return world;
}

describe.each([
  ['monitor', DOWN, UP, 'HTTP 500'],
  ['blind', [BLIND], [SIGHTED], 'the prober local is silent'],
])('the row %s', (name, trouble, relief, symptom) => {
  const incident_id = `api.${name}.1`;

  it('pages, explains itself, starts an entry and resolves', () => {
    const world = watching({ first: 'curl -v api' });
    expect(world.happen('api', ...trouble)).toEqual(['page phone']);
    expect(newest(world).text).toBe(
      `AGENT api\nCLASS ${name}\nSYMPT ${symptom}\nFIRST curl -v api\nLOG   http://127.0.0.1/incidents/${incident_id}`,
    );
    expect(explain(world.read, incident_id)).toMatchObject({
      rule: expect.stringContaining('monitor'),
      evidence: [{ symptom }],
    });
    expect(entryOf(world.read, readIncident(world.read, incident_id)).check).toBe('curl -v api');
    expect([world.happen('api', ...relief), world.pass(5 * HOUR)]).toEqual([['resolved phone'], []]);
  });

  it('goes to its owner when it names no channel', () => {
    expect(watching({ alerts: {}, owner: 'ben' }).happen('api', ...trouble)).toEqual(['page ben']);
  });

  it.each([
    ['quiet hours', { quiet_hours: QUIET }],
    ['a maintenance window', { maintenance: [{ ...QUIET, runners: ['api'] }] }],
    ['a silence', {}],
  ])('waits for the end of %s', (hold, settings) => {
    const world = watching({}, settings);
    if (hold === 'a silence') world.when(silenceMonitor, { monitor: 'api', seconds: 1795, by });
    expect([world.happen('api', ...trouble), world.pass(0.49 * HOUR)]).toEqual([[], []]);
    expect(explain(world.read, incident_id).held_by).toContain(hold);
    expect(world.pass(0.02 * HOUR)).toEqual(['page phone']);
  });

  it.each([
    [[], ['page phone']],
    [relief, []],
  ])('is resolved by hand, and opens again only while it is still true (%#)', (after, expected) => {
    const world = watching();
    world.happen('api', ...trouble);
    world.when(resolveIncident, { incident_id, by });
    expect([world.pass(RECHECK_MS - 10), world.happen('api', ...after)]).toEqual([['resolved phone'], []]);
    expect(world.pass(10)).toEqual(expected);
  });

  it.each([
    [[], ['page phone']],
    [relief, []],
  ])('logs behind a runner, and pages only if it outlasts that (%#)', (after, expected) => {
    const world = watching({ depends_on: ['db'] });
    world.happen('db', KILLED);
    expect(world.happen('api', ...trouble)).toEqual(['log log']);
    expect([world.happen('db', REVIVED), world.pass(RECHECK_MS - 10)]).toEqual([['resolved phone'], []]);
    world.happen('api', ...after);
    expect(world.pass(10)).toEqual(expected);
  });

  it('ends when its monitor is removed', () => {
    const world = watching();
    world.happen('api', ...trouble);
    world.when(applyMonitors, { monitors: [], remove: ['api'], externalCheckUrl, by });
    expect([world.pass(0), world.pass(5 * HOUR)]).toEqual([['resolved phone'], []]);
    expect(() => world.when(silenceMonitor, { monitor: 'api', seconds: 1, by })).toThrow('No monitor');
  });
});

it('mutes a runner that depends on it, and names that', () => {
  const world = watching({}, {}, { sync: { schedule: '0 12 * * *', depends_on: ['api'] } });
  world.happen('api', ...DOWN);
  expect(world.happen('sync', failed('model'))).toEqual(['log log']);
  expect(explain(world.read, 'api.monitor.1').incident.affected).toEqual(['sync']);
});

it('logs an outage that was over when it was found, and leaves the open one open', () => {
  const world = watching();
  world.happen('api', ...DOWN);
  expect(world.happen('api', opened(2, { over: true, started_at: 'noon' }), ended(2))).toEqual(['log log']);
  expect(newest(world).incident).toMatchObject({ incident_id: 'api.monitor.2', status: 'resolved', paged: false });
  expect(world.happen('api', ended(1), opened(3))).toEqual(['resolved phone', 'page phone']);
  expect(newest(world).incident).toMatchObject({ incident_id: 'api.monitor.3', outage: 3 });
});

it('is quiet while paused, and pages again for an outage that outlasts the pause', () => {
  const world = watching();
  world.happen('api', ...DOWN);
  world.when(pauseMonitor, { monitor: 'api', by });
  expect([world.pass(0), world.pass(5 * HOUR)]).toEqual([['resolved phone'], []]);
  world.when(resumeMonitor, { monitor: 'api', externalCheckUrl, by });
  expect([world.pass(HOUR), world.happen('api', state('failing'))]).toEqual([[], []]);
  expect(world.pass(RECHECK_MS)).toEqual(['page phone']);
});

it('logs degraded and unknown once an hour each, however it flaps, and opens no incident', () => {
  const world = watching();
  const flap = () => ['degraded', 'healthy', 'unknown'].flatMap((name) => world.happen('api', state(name)));
  expect(world.happen('api', state('unknown', { excused: true }))).toEqual([]);
  expect([flap(), flap(), world.pass(HOUR), flap()].map(({ length }) => length)).toEqual([2, 0, 0, 2]);
  expect(newest(world)).toMatchObject({
    incident: null,
    text: expect.stringContaining('STATE unknown\nSYMPT home failed'),
  });
  expect(world.history.filter(({ type }) => type.startsWith('incident.'))).toEqual([]);
});

it('appends nothing when any suffix of the log comes again', () => {
  const steps = {
    down: (world, outage) => world.happen('api', opened(outage), state('failing')),
    past: (world, outage) => world.happen('api', opened(outage, { over: true }), ended(outage)),
    up: (world, outage) => world.happen('api', ended(outage - 1), state('healthy')),
    blind: (world) => world.happen('api', state('degraded'), BLIND),
    sighted: (world) => world.happen('api', SIGHTED),
    kill: (world) => world.happen('db', KILLED),
    revive: (world) => world.happen('db', REVIVED),
    wait: (world) => world.pass(RECHECK_MS),
    byHand(world) {
      const last = world.history.findLast(({ type }) => type === 'incident.opened');
      if (last) world.when(resolveIncident, { incident_id: last.data.incident.incident_id, by });
      world.pass(0);
    },
  };
  const script = fc.array(fc.constantFrom(...Object.keys(steps)), { maxLength: 15, size: 'max' });
  const property = fc.property(script, fc.nat(), (names, from) => {
    const world = watching({ depends_on: ['db'] });
    names.forEach((name, index) => steps[name](world, index + 1));
    const again = world.history.slice(from % world.history.length).flatMap((event) => world.handle(event));
    expect(again).toEqual([]);
  });
  fc.assert(property, { seed: 2, numRuns: 150 });
});
