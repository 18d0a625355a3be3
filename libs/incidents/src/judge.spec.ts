import fc from 'fast-check';
import { acknowledgeIncident, explain, judge, resolveIncident } from '.';
import {
  FROZEN,
  HOUR,
  KILLED,
  REVIVED,
  SPENT,
  SUCCEEDED,
  UNFROZEN,
  World,
  failed,
  refused,
  routed,
  unhealthy,
} from '../test/world';

const HOURLY = { schedule: '0 * * * *' };
const DAILY = { schedule: '0 12 * * *' };
const QUIET = { quiet_hours: { from: '11:00', to: '12:30', timezone: 'UTC' } };
const by = 'ada';
const thrice = (event) => [event, event, event];
const alarmed = (after_drain) => ['dead_letters.alarmed', { depth: 101, symptom: 'too deep', after_drain }];
const passed = (layer) => ['check.passed', { layer }];
const kinds = (notices) => notices.map((notice) => notice.split(' ')[0]).join() || '-';
const told = (world, events, subject = 'sync') => events.map((event) => kinds(world.happen(subject, event))).join(' ');

describe.each([
  ['a state error', {}, [failed('state'), FROZEN, refused('frozen')], 'page - -'],
  ['drift', {}, [FROZEN], 'page'],
  ['a stale input', {}, [refused('input_stale'), refused('input_stale')], 'page -'],
  ['a kill switch', {}, [KILLED, refused('kill_switch')], 'page -'],
  ['a spent budget', {}, [SPENT, refused('budget')], 'page -'],
  ["a budget that another runner's run spent", {}, [refused('budget')], 'page'],
  ['liveness', {}, [unhealthy('liveness'), unhealthy('liveness')], 'page -'],
  ['productivity', {}, [unhealthy('productivity')], 'page'],
  ['a model that is not ready', {}, [unhealthy('readiness', 'model')], 'page'],
  ['a state store that is not ready', {}, [refused('not_ready', { dependency: 'state_store' })], 'page'],
  ['a tool that fails its check', {}, thrice(unhealthy('readiness', 'tool')), 'log - -'],
  ['a tool that is not ready for runs', {}, thrice(refused('not_ready', { dependency: 'tool' })), 'log - page'],
  ['tool errors', DAILY, thrice(failed('tool')), 'log - page'],
  ['refusals of class tool', DAILY, [refused('credential'), refused('input_schema'), failed('tool')], 'log - page'],
  ['model errors with the next slot near', HOURLY, thrice(failed('model')), 'log - page'],
  ['a model error with the next slot far', DAILY, [failed('model')], 'page'],
  ['unknown errors with the next slot near', HOURLY, thrice(failed('unknown')), 'log - page'],
  ['an unknown error with the next slot far', DAILY, thrice(failed('unknown')), 'page - -'],
  ['a shorter page_within', { ...HOURLY, ...routed({ page_within: 600 }) }, [failed('unknown')], 'page'],
  ['a manual run', DAILY, [failed('unknown', { slot: null, trigger: 'manual' })], 'log'],
  ['failed drains', DAILY, thrice(failed('unknown', { slot: null, trigger: 'dead_letter' })), 'log - -'],
  [
    'a missed ping with a long period',
    { period: 86_400 },
    [failed('unknown', { slot: null, trigger: 'ping' })],
    'page',
  ],
  ['a missed ping with a short period', { period: 60 }, [failed('unknown', { slot: null, trigger: 'ping' })], 'log'],
  [
    'a streak of several classes',
    HOURLY,
    ['tool', 'model', 'unknown', 'tool'].map((one) => failed(one)),
    'log log page -',
  ],
  ['dry runs', DAILY, [failed('state', { dry_run: true }), refused('budget', { dry_run: true })], '- -'],
  ['dead letters', {}, [alarmed(false), alarmed(true), alarmed(true)], 'log page -'],
])('%s', (name, keys, events, expected) => {
  const subject = name === 'dead letters' ? 'midwatch' : 'sync';
  const isState = ['a state error', 'drift', 'a stale input'].includes(name);

  it(`gives ${expected}`, () => {
    expect(told(new World({ sync: keys }), events, subject)).toBe(expected);
  });

  it(isState ? 'pages in quiet hours too' : 'pages only once quiet hours end, if at all', () => {
    const world = new World({ sync: keys }, QUIET);
    expect(told(world, events, subject)).toBe(isState ? expected : expected.replace('page', '-'));
    expect(world.pass(0.49 * HOUR)).toEqual([]);
    expect(kinds(world.pass(0.02 * HOUR))).toBe(!isState && expected.includes('page') ? 'page' : '-');
  });

  it('pages with time_bounded: false only as a state error, or for the installation', () => {
    const notices = told(new World({ sync: { ...keys, time_bounded: false } }), events, subject);
    expect(notices.includes('page')).toBe(isState || subject === 'midwatch');
  });
});

it.each([
  ['a success ends a streak', [failed('tool'), failed('tool'), SUCCEEDED, failed('tool')], 'log - resolved log'],
  ['a cancel does not', [failed('tool'), failed('tool'), failed(null), failed('tool')], 'log - - page'],
  ['a freeze ends only on unfreeze', [failed('state'), FROZEN, SUCCEEDED, UNFROZEN], 'page - - resolved'],
  ['fresh input ends a stale one', [refused('input_stale'), SUCCEEDED], 'page resolved'],
  ['a freeze is news after a stale input', [refused('input_stale'), failed('state'), FROZEN], 'page page -'],
  ['a kill ends only on revive', [KILLED, SUCCEEDED, UNFROZEN, REVIVED], 'page - - resolved'],
  ['those refusals open nothing', [refused('kill_switch'), refused('frozen')], '- -'],
  [
    'only its own check ends it',
    [unhealthy('productivity'), SUCCEEDED, passed('liveness'), passed('productivity')],
    'page - - resolved',
  ],
  ['a killed runner is not also unproductive', [KILLED, unhealthy('productivity')], 'page -'],
  ['nor is a paused one', [['runner.paused', { by }], unhealthy('productivity')], '- -'],
  [
    'a removed runner has no incidents',
    [KILLED, failed('tool'), ['runner.removed', { by }], failed('state')],
    'page log resolved,resolved -',
  ],
  ['a drained queue ends its alarm', [alarmed(true), ['dead_letters.cleared', { depth: 0 }]], 'page resolved'],
])('%s', (_, events, expected) => {
  expect(told(new World({ sync: HOURLY }), events)).toBe(expected);
});

it('resolves a spent budget only at a success that does not spend it again', () => {
  const world = new World();
  const notices = [[SUCCEEDED, SPENT], [SUCCEEDED, SPENT], [SUCCEEDED]].map((events) =>
    world.happen('sync', ...events),
  );
  expect(notices).toEqual([['page phone'], [], ['resolved phone']]);
});

it('is silent for an hour about a model that comes and goes', () => {
  const world = new World();
  const down = unhealthy('readiness', 'model');
  expect(told(world, [down, passed('readiness'), down, down])).toBe('page resolved log -');
  world.pass(HOUR);
  expect(told(world, [down])).toBe('page');
});

it('names the credential', () => {
  const world = new World();
  world.happen('sync', failed('tool', { credential: 'ledger-api' }));
  expect(explain(world.read, 'sync.tool.1').incident.symptom).toBe('credential ledger-api: it broke');
});

it("reads one stream for a healthy runner's success, and appends nothing", () => {
  const world = new World();
  told(world, [failed('tool'), SUCCEEDED, SUCCEEDED]);
  const names = new Set();
  const read = (kind, id) => names.add(`${kind.name}/${id}`) && world.read(kind, id);
  expect([judge(read, world.history.at(-1), new Date(world.now)), names.size]).toEqual([[], 1]);
});

describe('by hand', () => {
  it.each([
    ['sync.tool.1', [failed('tool')], [failed('tool')], 'log'],
    ['sync.unknown.1', [failed('unknown')], [failed('unknown', { slot: null })], 'page'],
    ['sync.unknown.1', [failed('unknown')], [SUCCEEDED, failed('unknown', { slot: null })], '- log'],
    ['sync.state.1', [FROZEN], [refused('frozen')], 'page'],
    ['sync.kill_switch.1', [KILLED], [REVIVED, refused('kill_switch')], '- -'],
    ['sync.readiness.1', [unhealthy('readiness', 'model')], [unhealthy('readiness', 'model')], 'page'],
  ])('%s is resolved, and reopens only while it is still true (%#)', (incident_id, before, after, expected) => {
    const world = new World({ sync: DAILY });
    told(world, before);
    world.when(resolveIncident, { incident_id, by });
    expect(kinds(world.pass(0))).toBe('resolved');
    expect(told(world, after)).toBe(expected);
    expect(world.when(resolveIncident, { incident_id, by })).toEqual([]);
    expect(() => world.when(acknowledgeIncident, { incident_id, by })).toThrow('resolved already');
  });

  it('acknowledging a log notice does not stop the page that follows', () => {
    const world = new World();
    told(world, [failed('tool')]);
    world.when(acknowledgeIncident, { incident_id: 'sync.tool.1', by });
    expect(told(world, [failed('tool'), failed('tool')])).toBe('- page');
  });

  it.each(['sync.tool.1', 'sync.tool.0', 'sync.tool', ''])('%j is not found', (incident_id) => {
    expect(() => new World().when(resolveIncident, { incident_id, by })).toThrow(
      expect.objectContaining({ kind: 'not_found' }),
    );
  });
});

describe('depends_on', () => {
  const chain = () =>
    new World({ api: {}, sync: { ...DAILY, depends_on: ['api'] }, report: { ...DAILY, depends_on: ['sync'] } });

  it('only logs behind a paged incident, all the way down, and is named in it', () => {
    const world = chain();
    expect(world.happen('api', KILLED)).toEqual(['page phone']);
    expect([told(world, [failed('model')]), told(world, [failed('model')], 'report')]).toEqual(['log', 'log']);
    expect(explain(world.read, 'api.kill_switch.1').incident.affected).toEqual(['sync', 'report']);
    expect(explain(world.read, 'sync.model.1').held_by).toBe('depends_on: api.kill_switch.1');
    expect(world.happen('api', REVIVED)).toEqual(['resolved phone']);
    expect(told(world, [failed('model')])).toBe('page');
  });

  it('pages behind an incident that only logged', () => {
    const world = chain();
    world.happen('api', failed('tool'));
    expect(told(world, [failed('model')])).toBe('page');
  });

  it('pages for a freeze that outlasts the dependency', () => {
    const world = chain();
    world.happen('api', KILLED);
    expect(told(world, [FROZEN])).toBe('log');
    expect(world.happen('api', REVIVED)).toEqual(['resolved phone', 'page phone']);
  });

  it('pages once in a circle', () => {
    const world = new World({ a: { depends_on: ['b'] }, b: { depends_on: ['a'] } });
    expect([told(world, [KILLED], 'a'), told(world, [KILLED], 'b'), told(world, [SPENT], 'a')]).toEqual([
      'page',
      'log',
      'page',
    ]);
  });
});

it('appends nothing when any suffix of the log comes again', () => {
  const failures = ['state', 'model', 'tool', 'unknown', null].map((one) => failed(one));
  const refusals = ['frozen', 'kill_switch', 'budget', 'input_stale'].map((one) => refused(one));
  const others = [SUCCEEDED, FROZEN, UNFROZEN, KILLED, REVIVED, SPENT, unhealthy('readiness'), passed('readiness')];
  const step = fc.constantFrom(...failures, ...refusals, ...others, 'by hand');
  const property = fc.property(fc.array(step, { maxLength: 25, size: 'max' }), fc.nat(), (steps, from) => {
    const world = new World({ sync: HOURLY });
    for (const one of steps) {
      const newest = world.history.findLast(({ type }) => type === 'incident.opened');
      if (one !== 'by hand') world.happen('sync', one);
      else if (newest) world.when(resolveIncident, { incident_id: newest.data.incident.incident_id, by });
    }
    expect(world.history.slice(from % world.history.length).flatMap((event) => world.handle(event))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it('lets no successful drain hide a loop that keeps failing', () => {
  const world = new World({ sync: HOURLY });
  const drained = ['runner.completed', { ...SUCCEEDED[1], trigger: 'dead_letter' }];
  const notices = [1, 2, 3].flatMap(() => world.happen('sync', failed('unknown'), drained));
  expect(notices).toEqual(['log log', 'page phone']);
});

it('pages for a daily job that fails just before its own slot', () => {
  const world = new World({ sync: { schedule: '30 2 * * *' } }, {}, '2027-03-01T02:29:50Z');
  expect(world.happen('sync', failed('unknown', { trigger: 'ping', slot: '2027-03-01T02:30:00Z' }))).toEqual([
    'page phone',
  ]);
});
