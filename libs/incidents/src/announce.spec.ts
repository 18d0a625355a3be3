import {
  acknowledgeIncident,
  answerPage,
  beginDelivery,
  explain,
  noticeStream,
  openAckLink,
  settleDelivery,
  silenceRunner,
  snoozeIncident,
  withAckLink,
} from '.';
import { FROZEN, HOUR, KILLED, REVIVED, World, failed, routed } from '../test/world';
import { callOrder } from './rotation';

const MINUTE = 60_000;
const ROTATION = {
  members: ['ada', 'ben', 'cy'],
  every: 7 * 86_400,
  start: '2027-03-01T09:00',
  timezone: 'Europe/Berlin',
};
const KILL = { incident_id: 'sync.kill_switch.1', by: 'ada' };
const paging = (page, settings) => new World({ sync: routed({ page }) }, settings);
const newest = (world) => world.history.findLast(({ type }) => type === 'notice.queued').data;

it.each([
  [{ page: undefined }, 'phone', false, 'page phone'],
  [{ page: undefined }, 'oncall', false, 'page ada'],
  [{ page: undefined }, 'a team', true, 'page owner'],
  [{ page: 'misspelt' }, 'phone', true, 'page owner'],
  [{ page: 'constructor' }, 'phone', false, 'page outbox'],
  [{ page: 'mailbox' }, undefined, true, 'page mailbox'],
  [{ page: 'mailbox' }, undefined, false, 'page outbox'],
])('routes a page under %j with owner %s and mail %s', (alerts, owner, hasMail, expected) => {
  const world = new World({ sync: { ...routed(alerts), owner } }, { rotations: { oncall: ROTATION } });
  world.surroundings.hasMail = hasMail;
  expect(world.happen('sync', KILLED)).toEqual([expected]);
});

it.each([
  [undefined, undefined, 'phone', 'page phone'],
  [undefined, undefined, 'oncall', 'page ada'],
  [undefined, 'a team', 'phone', 'page phone'],
  [undefined, 'ben', 'phone', 'page ben'],
  ['ben', undefined, 'phone', 'page ben'],
  [undefined, undefined, 'misspelt', 'page outbox'],
])('routes a page for %s with owner %s under page_channel %s', (page, owner, page_channel, expected) => {
  const world = new World({ sync: { ...routed({ page }), owner } }, { page_channel, rotations: { oncall: ROTATION } });
  world.surroundings.hasMail = false;
  expect(world.happen('sync', KILLED)).toEqual([expected]);
});

it.each([
  [undefined, 'log outbox'],
  ['misspelt', 'log owner'],
])('routes a log notice for %s', (log, expected) => {
  const world = new World({ sync: routed({ log }) });
  world.surroundings.hasMail = true;
  expect(world.happen('sync', failed('tool'))).toEqual([expected]);
});

it.each([
  ['budget.warned', { run_id: 'run_1', scope: 'day', spent_usd: 0.8, limit_usd: 1 }, '$0.80 is spent of $1.00'],
  [
    'credential.expiring',
    { credential: 'api', expires: '2027-03-09', owner: 'ada', rotate: 'ask' },
    'OWNER ada\nFIRST ask',
  ],
  ['meter.warned', { run_id: 'run_1', warning: 'no known price' }, 'SYMPT no known price'],
  ['downtime.noticed', { from: 'noon', until: 'one' }, 'down from noon until one'],
  ['ping.puzzled', { hint: 'two hours\noff' }, 'SYMPT two hours off'],
  [
    'dead_letter.recorded',
    { dead_letter_id: 'dead_1', kind: 'message', service: 'relay', position: 7, reason: 'x' },
    'EVENT 7',
  ],
])('logs %s once, with no incident', (type, data, words) => {
  const world = new World();
  expect(world.happen('sync', [type, data])).toEqual(['log log']);
  expect(newest(world)).toMatchObject({ incident: null, text: expect.stringContaining(words) });
  expect(world.handle(world.history.at(-2))).toEqual([]);
});

it('says nothing of an item that a drain reports dead again', () => {
  expect(new World().happen('sync', ['dead_letter.recorded', { kind: 'item', drains: 'dead_1' }])).toEqual([]);
});

it('sends a digest to the owner', () => {
  expect(new World().happen('midwatch', ['digest.composed', { text: 'all well' }])).toEqual(['digest outbox']);
});

describe('a held page', () => {
  const quiet_hours = { from: '22:00', to: '07:00', timezone: 'Europe/Berlin' };

  it('waits for 07:00 on the night that the clocks change', () => {
    const world = new World(undefined, { quiet_hours }, '2027-03-27T22:00:00Z');
    expect(world.happen('sync', KILLED)).toEqual([]);
    expect(explain(world.read, KILL.incident_id).held_by).toBe('quiet hours, until 2027-03-28T05:00:00.000Z');
    expect([world.pass(7 * HOUR - 2), world.pass(1)]).toEqual([[], ['page phone']]);
    expect(explain(world.read, KILL.incident_id).incident.paged).toBe(true);
  });

  it('drops to the log if it resolves first', () => {
    const world = new World(undefined, { quiet_hours }, '2027-03-02T02:00:00Z');
    world.happen('sync', KILLED);
    expect([world.happen('sync', REVIVED), world.pass(24 * HOUR)]).toEqual([['log log'], []]);
    expect(newest(world)).toMatchObject({ text: expect.stringContaining('RESOLVED by'), incident: { paged: false } });
  });

  it.each([
    [{}, []],
    [{ days: ['mon'], runners: ['sync'] }, []],
    [{ days: ['sun'], from: '23:00' }, []],
    [{ days: ['mon'], from: '23:00' }, ['page phone']],
    [{ runners: ['other'] }, ['page phone']],
  ])('in the maintenance window %j, on a Monday noon', (window, expected) => {
    const maintenance = [{ from: '11:00', to: '13:00', timezone: 'UTC', ...window }];
    expect(new World(undefined, { maintenance }).happen('sync', FROZEN)).toEqual(expected);
  });

  it('goes out when its silence ends', () => {
    const world = new World();
    world.when(silenceRunner, { runner: 'sync', seconds: 7200, by: 'ada' });
    expect([world.happen('sync', KILLED), world.pass(2 * HOUR - 2), world.pass(1)]).toEqual([[], [], ['page phone']]);
  });
});

describe('an unacknowledged page', () => {
  const rotations = { oncall: { ...ROTATION, escalate_after: 900 } };

  it('repeats hourly until it is acknowledged', () => {
    const world = new World();
    world.happen('sync', KILLED);
    expect([world.pass(HOUR - 1), world.pass(HOUR + 1)]).toEqual([[], ['page phone', 'page phone']]);
    world.when(acknowledgeIncident, KILL);
    expect(world.pass(24 * HOUR)).toEqual([]);
  });

  it('is not repeated to PagerDuty, which hears of each change once its page is out', () => {
    const world = paging('duty');
    const { surroundings } = world;
    expect([world.happen('sync', KILLED), world.pass(5 * HOUR)]).toEqual([['page duty'], []]);
    const { notice_id } = newest(world);
    world.when(beginDelivery, { notice_id, patienceMs: MINUTE, surroundings });
    world.when(acknowledgeIncident, KILL);
    expect(world.pass(0)).toEqual([]);
    world.when(settleDelivery, { notice_id, attempt: 1, delivery: { outcome: 'accepted', detail: '' }, surroundings });
    expect([world.pass(0), world.happen('sync', REVIVED)]).toEqual([['acknowledged duty'], ['resolved duty']]);
  });

  it('escalates through its rotation, starts again, and tells each member of the end', () => {
    const world = paging('oncall', { rotations });
    const pages = [world.happen('sync', KILLED), ...[14, 1, 15, 59, 1].map((minutes) => world.pass(minutes * MINUTE))];
    expect(pages).toEqual([['page ada'], [], ['page ben'], ['page cy'], [], ['page ada']]);
    expect(world.happen('sync', REVIVED).sort()).toEqual(['resolved ada', 'resolved ben', 'resolved cy']);
  });

  it('comes back to whoever is on call after a snooze', () => {
    const world = paging('oncall', { rotations });
    world.happen('sync', KILLED);
    world.when(snoozeIncident, KILL);
    expect([world.pass(4 * HOUR - 1), world.pass(1)]).toEqual([[], ['page ada']]);
  });
});

it.each([
  ['2027-01-01T00:00:00Z', 'ada ben cy'],
  ['2027-03-08T07:59:59Z', 'ada ben cy'],
  ['2027-03-08T08:00:00Z', 'ben cy ada'],
  ['2027-03-10T08:00:00Z', 'dee cy ada ben'],
  ['2027-03-29T06:59:59Z', 'ada ben cy'],
  ['2027-03-29T07:00:00Z', 'ben cy ada'],
  ['2027-11-01T07:59:59Z', 'ben cy ada'],
  ['2027-11-01T08:00:00Z', 'cy ada ben'],
])('at %s a rotation calls %s', (time, order) => {
  const overrides = [{ member: 'dee', from: '2027-03-10T09:00', to: '2027-03-11T09:00' }];
  expect(callOrder({ ...ROTATION, overrides }, new Date(time)).join(' ')).toBe(order);
});

describe('incidents that open together', () => {
  function crowd(count, page) {
    const names = Array.from({ length: count }, (_, index) => `job-${index}`);
    const world = new World(Object.fromEntries(names.map((name) => [name, routed({ page })])));
    world.given(...names.map((subject) => ({ type: KILLED[0], subject, data: KILLED[1] })));
    return world;
  }

  it('make one chat notice after the first, though there are 1,000, and one answer does for them', () => {
    const world = crowd(1000, 'chat');
    expect([world.pass(0), world.pass(10 * MINUTE)]).toEqual([['page chat'], ['page chat']]);
    const { text, batch_id } = newest(world);
    expect(text).toMatch(/^AGENT job-1, .* and 995 more\nCLASS kill_switch\nSYMPT 999 incidents together\n[^]*\nLOG /);
    expect(world.when(answerPage, { target: batch_id, answer: 'acknowledge' })).toHaveLength(999);
  });

  it('make a notice in the trace of its newest member', () => {
    const world = crowd(2, 'chat');
    const traceparent = `00-${'2'.repeat(32)}-${'2'.repeat(16)}-00`;
    world.pass(0);
    const { subject, data } = world.history.findLast(({ type }) => type === 'notice.batched');
    world.given({ type: 'notice.batched', subject, traceparent, data: { ...data, notice_id: 'ntc_late' } });
    world.pass(10 * MINUTE);
    expect(world.history.findLast(({ type }) => type === 'notice.queued')).toMatchObject({ traceparent });
  });

  it('are still one notice when the first is well ahead of the rest', () => {
    const world = new World({ a: routed({ page: 'chat' }), b: routed({ page: 'chat' }), c: routed({ page: 'chat' }) });
    const notices = [
      world.happen('a', KILLED),
      world.pass(20_000),
      world.happen('b', KILLED),
      world.happen('c', KILLED),
    ];
    expect([...notices, world.pass(5000)]).toEqual([['page chat'], [], [], [], ['page chat']]);
  });

  it.each(['phone', 'duty'])('reach %s one by one', (channel) => {
    expect(crowd(5, channel).pass(0)).toHaveLength(5);
  });

  it('leave out a page whose incident resolved while it waited', () => {
    const world = crowd(3, 'chat');
    world.pass(0);
    world.happen('job-1', REVIVED);
    world.pass(MINUTE);
    expect(newest(world)).toMatchObject({ kind: 'page', incident: { subject: 'job-2' } });
  });
});

it('signs a link that is the same on every try, and lasts a day', () => {
  const world = new World();
  world.happen('sync', KILLED);
  const { text } = withAckLink(world.read(noticeStream, newest(world).notice_id), 'http://host', 'secret');
  const link = text.split('\nACK   http://host/ack/')[1];
  const open = (secret, hours) => openAckLink(link, secret, new Date(world.now + hours * HOUR));
  expect([open('secret', 23.9), open('secret', 24), open('other', 0)]).toEqual([
    { target: KILL.incident_id, expired: false },
    { target: KILL.incident_id, expired: true },
    undefined,
  ]);
});

it('lets no resolved notice overtake a page that is being sent', () => {
  const world = paging('phone');
  const { surroundings } = world;
  world.happen('sync', KILLED);
  const { notice_id } = newest(world);
  world.when(beginDelivery, { notice_id, patienceMs: MINUTE, surroundings });
  expect(world.happen('sync', REVIVED)).toEqual([]);
  world.when(settleDelivery, { notice_id, attempt: 1, delivery: { outcome: 'accepted', detail: '' }, surroundings });
  expect(world.pass(0)).toEqual(['resolved phone']);
});
