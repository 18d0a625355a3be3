import {
  acknowledgeIncident,
  beginDelivery,
  explain,
  reconsiderMuted,
  resolveIncident,
  settleDelivery,
  silenceRunner,
  snoozeIncident,
  timelineOf,
} from '.';
import { FROZEN, HOUR, KILLED, REVIVED, SUCCEEDED, World, failed, refused, routed } from '../test/world';
import { onCall } from './rotation';

const DAILY = { schedule: '0 12 * * *' };
const QUIET = { quiet_hours: { from: '11:00', to: '12:30', timezone: 'UTC' } };
const by = 'ada';
const STALE = refused('input_stale');
const STARTED = ['run.started', { run_id: 'run_s', attempt: 1, input_revision: 'abc' }];
const READY = ['check.passed', { layer: 'readiness' }];
const down = (...kinds) => [
  'check.failed',
  { layer: 'readiness', failures: kinds.map((dependency) => ({ name: dependency, detail: 'no answer', dependency })) },
];
const kinds = (notices) => notices.map((notice) => notice.split(' ')[0]).join() || '-';
const told = (world, events, subject = 'sync') => events.map((event) => kinds(world.happen(subject, event))).join(' ');
const incident = (world, id) => explain(world.read, id).incident;
const newest = (world) => world.history.findLast(({ type }) => type === 'notice.queued').data;

it.each([
  ['a run that starts ends a stale input', [STALE, STARTED], 'page resolved'],
  ['so does one that its key skips', [STALE, ['run.deduplicated', { run_id: 'run_d' }]], 'page resolved'],
  ['and one that a later precondition refuses', [STALE, refused('budget')], 'page resolved,page'],
  ['but not an earlier one', [STALE, refused('credential')], 'page log'],
  ['a start ends no freeze', [STALE, FROZEN, STARTED], 'page page -'],
  ['a stale input mutes no failure', [STALE, failed('unknown')], 'page page'],
  ['a muted failure pages when its sibling ends', [down('model'), failed('unknown'), READY], 'page log resolved,page'],
  [
    'even after a milder repeat',
    [down('model'), failed('unknown'), failed('unknown', { slot: null }), READY],
    'page log - resolved,page',
  ],
  ['but not if it has ended too', [down('model'), failed('unknown'), SUCCEEDED, READY], 'page log resolved resolved'],
  [
    'of two that were muted, one pages',
    [down('model'), failed('unknown'), failed('model'), READY],
    'page log log resolved,page',
  ],
  [
    "a model's page ends while a tool stays down",
    [down('model', 'tool'), down('tool'), READY],
    'page,log resolved resolved',
  ],
  [
    'a model and a store are one page at a time',
    [down('model', 'state_store'), down('state_store')],
    'page,log resolved,page',
  ],
  ["a model's hour of silence is not the store's", [down('model'), READY, down('state_store')], 'page resolved page'],
  ["a skill's calls follow the table", [failed('tool'), failed('model'), refused('budget')], 'log page page'],
  ['the depth limit only logs', Array(4).fill(refused('too_deep')), 'log - - -'],
  ['a runner that only a person may start refuses in silence', [refused('manual_only')], '-'],
])('%s', (_, events, expected) => {
  expect(told(new World({ sync: DAILY }), events)).toBe(expected);
});

it('pages for a model that goes down after a tool was acknowledged, and then repeats for neither', () => {
  const world = new World();
  expect(told(world, Array(3).fill(refused('not_ready', { dependency: 'tool' })))).toBe('log - page');
  world.when(acknowledgeIncident, { incident_id: 'sync.readiness.1', by });
  expect(told(world, [down('tool', 'model'), down('tool')])).toBe('page resolved');
  expect(incident(world, 'sync.readiness.2')).toMatchObject({ dependency: 'model', status: 'resolved' });
  expect(world.pass(5 * HOUR)).toEqual([]);
});

describe('a dependency that nobody was paged for', () => {
  const pair = (settings) => new World({ api: {}, sync: { ...DAILY, depends_on: ['api'] } }, settings);
  const silence = (world) => world.when(silenceRunner, { runner: 'api', seconds: 7200, by });

  it.each(['a silence', 'maintenance'])('mutes nothing during %s', (hold) => {
    const world = pair(hold === 'maintenance' ? { maintenance: [{ ...QUIET.quiet_hours, runners: ['api'] }] } : {});
    if (hold === 'a silence') silence(world);
    expect([told(world, [KILLED], 'api'), told(world, [failed('model')])]).toEqual(['-', 'page']);
  });

  it.each([
    ['keeps its page', () => undefined, 'api'],
    ['is silenced', silence, 'sync'],
    ['is snoozed', (world) => world.when(snoozeIncident, { incident_id: 'api.kill_switch.1', by }), 'sync'],
    ['is acknowledged', (world) => world.when(acknowledgeIncident, { incident_id: 'api.kill_switch.1', by }), 'sync'],
    ['resolves', (world) => world.happen('api', REVIVED), 'sync'],
  ])('and that %s in quiet hours leaves one page for the morning', (_, act, subject) => {
    const world = pair(QUIET);
    expect([told(world, [KILLED], 'api'), told(world, [failed('model')])]).toEqual(['-', 'log']);
    act(world);
    expect(world.pass(0.4 * HOUR)).not.toContain('page phone');
    expect(world.pass(0.2 * HOUR)).toEqual(['page phone']);
    expect(newest(world).incident.subject).toBe(subject);
  });
});

it('reconsiders a dependant that `affected` has no room for', () => {
  const names = Array.from({ length: 101 }, (_, index) => `job-${index}`);
  const world = new World({ api: {}, ...Object.fromEntries(names.map((name) => [name, { depends_on: ['api'] }])) });
  world.happen('api', KILLED);
  world.given(...names.map((subject) => ({ type: FROZEN[0], subject, data: FROZEN[1] })));
  world.pass(0);
  expect(world.happen('api', REVIVED)).toHaveLength(101);
  world.when(reconsiderMuted, { incident_id: 'api.kill_switch.1', cause: 1, unlisted: names });
  expect(world.pass(0)).toEqual(['page phone']);
});

it.each([
  [{ outcome: 'rejected', permanent: true }, ['page duty']],
  [{ outcome: 'accepted' }, []],
])('after %j, the hourly repeat sends PagerDuty %j', (delivery, expected) => {
  const world = new World({ sync: routed({ page: 'duty' }) });
  const { surroundings } = world;
  world.happen('sync', KILLED);
  const { notice_id } = newest(world);
  world.when(beginDelivery, { notice_id, patienceMs: 1000, surroundings });
  world.when(settleDelivery, { notice_id, attempt: 1, delivery: { detail: '', ...delivery }, surroundings });
  world.pass(0);
  expect(world.pass(5 * HOUR)).toEqual(expected);
});

it("pages for dead letters by their runner's route, and only while someone waits for one", () => {
  const world = new World();
  const alarm = (more) => ['dead_letters.alarmed', { symptom: 'too deep', after_drain: true, ...more }];
  expect(world.happen('midwatch', alarm({ unhurried: true }))).toEqual(['log outbox']);
  expect(world.happen('midwatch', alarm({ via: 'sync' }))).toEqual(['page phone']);
  expect([world.happen('midwatch', alarm({ unhurried: true })), world.pass(5 * HOUR)]).toEqual([[], []]);
});

it('logs held outputs with a link to the review, and the failed writes of a run as one notice', () => {
  const world = new World({ sync: {} }, { public_url: 'https://midwatch.example.org' });
  expect(world.happen('sync', ['outputs.held', { run_id: 'run_1', count: 2, titles: ['a\nb', 'c'] }])).toEqual([
    'log log',
  ]);
  expect(newest(world).text).toMatch(
    /^REVIEW 2 outputs wait for approval: a b; c\n[^]*LOG +https:\/\/midwatch.example.org\/review$/,
  );
  const failure = { run_id: 'run_1', target: 'slack', title: 'a', status: 'uncertain', reason: 'no answer' };
  const failures = ['one', 'two'].map((output_id) => ['output.failed', { ...failure, output_id }]);
  expect(world.happen('sync', ...failures)).toEqual(['log log']);
  expect(newest(world).text).toContain('may not have been written to slack');
});

it("tells an incident's story in order", () => {
  const world = new World({ sync: DAILY }, QUIET);
  const incident_id = 'sync.unknown.1';
  told(world, [failed('unknown', { slot: null }), failed('unknown')]);
  world.pass(HOUR);
  for (const decide of [snoozeIncident, acknowledgeIncident, resolveIncident]) {
    world.when(decide, { incident_id, by });
    world.pass(1);
  }
  expect(
    timelineOf(world.read, incident_id)
      .moments.map(({ kind }) => kind)
      .join(' '),
  ).toBe('opened notice repeated raised held notice snoozed acknowledged resolved notice');
  expect(() => world.when(snoozeIncident, { incident_id, by })).toThrow('resolved already');
});

it.each([
  ['2027-01-01T00:00:00Z', 'ada', '2027-03-08T08:00:00.000Z'],
  ['2027-03-09T00:00:00Z', 'ben', '2027-03-10T08:00:00.000Z'],
  ['2027-03-12T00:00:00Z', 'ada', '2027-03-22T08:00:00.000Z'],
  ['2027-03-23T00:00:00Z', 'ben', '2027-03-29T07:00:00.000Z'],
])('at %s, %s is on call until %s', (time, on_call, until) => {
  const overrides = [{ member: 'ada', from: '2027-03-10T09:00', to: '2027-03-16T09:00' }];
  const rotation = { members: ['ada', 'ben'], every: 7 * 86_400, start: '2027-03-01T09:00', timezone: 'Europe/Berlin' };
  expect(onCall('duty', { ...rotation, overrides }, new Date(time))).toMatchObject({ on_call, until });
  expect(onCall('alone', { ...rotation, members: ['ada'] }, new Date(time)).until).toBeNull();
});
