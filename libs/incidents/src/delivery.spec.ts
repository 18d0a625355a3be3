import { deadLetterStream, setMessageAside } from '#libs/dead-letters';
import { applyDefinitions, revisionStream, runbookStream, settingsStream } from '#libs/runs';
import { definitionOf, Scenario } from '#libs/testing';
import {
  announceDeadLetter,
  announceIncident,
  beginDelivery,
  incidentStream,
  judgeRun,
  noticeStream,
  resolveIncident,
  settleDelivery,
} from '.';

const CHANNEL = { type: 'webhook', url: '${URL}', secret: '${SECRET}' };
const OWNER = 'ops@example.org';
const PATIENCE_MS = 20_000;
const BUSY = { outcome: 'rejected', detail: 'HTTP 503' };
const SILENT = { outcome: 'uncertain', detail: 'no answer' };
const routed = (routes) => ({ alerts: { page_within: 10_800, stopped_after: 3, ...routes } });
const types = (events) => events.map(({ type }) => type);
let log;
let notice_id;

const announce = (event) => log.when(announceIncident, { event, lastGood: undefined, gatewayUrl: 'http://127.0.0.1' });
const resolve = () => log.when(resolveIncident, { incident_id: 'sync.state.1', by: 'ada' });
const dueIn = () => Date.parse(noticeStream.dueAt(log.read(noticeStream, notice_id))) - log.now;
const begin = () => log.when(beginDelivery, { notice_id, patienceMs: PATIENCE_MS });
const settle = (attempt, delivery) => log.when(settleDelivery, { notice_id, attempt, delivery });

function fail(failure_class, keys = routed({ page: 'phone', log: 'chat' })) {
  const kinds = [settingsStream, runbookStream, revisionStream, incidentStream, noticeStream, deadLetterStream];
  log = new Scenario(kinds, Date.parse('2027-03-01T12:00:00Z'));
  const settings = { owner_email: OWNER, channels: { phone: CHANNEL, chat: CHANNEL } };
  const runners = [{ definition: definitionOf('sync', keys), file: null }];
  log.when(applyDefinitions, { settings, runners, remove: [], by: 'ada' });
  const data = {
    run_id: 'run_1',
    runner: 'sync',
    revision: 1,
    slot: null,
    status: 'failed',
    failure_class,
    error: 'x',
  };
  const [completed] = log.given({ type: 'runner.completed', subject: 'sync', data });
  const [notice] = announce(log.when(judgeRun, completed)[0]);
  notice_id = notice.data.notice_id;
  return notice;
}

function attempt(delivery) {
  log.now += dueIn();
  return settle(begin()[0].data.attempt, delivery);
}

/** How many calls are made to a channel that always answers so, and the last event. */
function exhaust(delivery) {
  let calls = 0;
  for (; !Number.isNaN(dueIn()); calls++) attempt(delivery);
  return [calls, log.history.at(-1).type];
}

describe('routing', () => {
  it.each([
    ['state', routed({ page: 'phone', log: 'chat' }), { kind: 'page', channel: 'phone' }],
    ['tool', routed({ page: 'phone', log: 'chat' }), { kind: 'log', channel: 'chat' }],
    ['state', { owner: 'phone' }, { kind: 'page', channel: 'phone' }],
    ['tool', { owner: 'phone' }, { kind: 'log', to: OWNER }],
    ['state', routed({ page: 'misspelt' }), { kind: 'page', to: OWNER }],
    ['state', routed({ page: 'constructor' }), { kind: 'page', to: OWNER }],
  ])('a %s error under %j', (failureClass, keys, expected) => {
    expect(fail(failureClass, keys).data).toMatchObject(expected);
  });

  it('tells the channel that was paged of the resolution', () => {
    fail('state');
    expect(announce(resolve()[0])).toMatchObject([{ data: { kind: 'resolved', channel: 'phone' } }]);
  });
});

describe('a page', () => {
  beforeEach(() => void fail('state'));

  it('is sent by whoever logs the intent first', () => {
    expect(types([...begin(), ...begin()])).toEqual(['notice.attempted']);
  });

  it.each([
    [{ outcome: 'accepted', detail: 'HTTP 200' }, 1, 'notice.settled'],
    [{ outcome: 'rejected', permanent: true, detail: 'HTTP 410' }, 1, 'notice.captured'],
    [{ ...BUSY, retry_after_ms: 86_400_000 }, 1, 'notice.captured'],
    [SILENT, 4, 'notice.captured'],
    [BUSY, 12, 'notice.captured'],
  ])('that gets %j is sent %i times, and ends with %s', (delivery, calls, last) => {
    expect(exhaust(delivery)).toEqual([calls, last]);
  });

  it('waits longer each time, up to five minutes', () => {
    const waits = Array.from({ length: 11 }, () => attempt(BUSY) && dueIn() / 1000);
    expect(waits).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
    expect(begin()).toEqual([]);
  });

  it('waits as long as Retry-After asks', () => {
    attempt({ ...BUSY, retry_after_ms: 900_000 });
    expect(dueIn()).toBe(900_000);
  });

  it('is uncertain when its sender never reports, and the late report changes nothing', () => {
    begin();
    log.now += PATIENCE_MS;
    expect(begin()).toMatchObject([{ type: 'notice.settled', data: { attempt: 1, outcome: 'uncertain' } }]);
    log.now += dueIn();
    expect(begin()).toMatchObject([{ data: { notice_id, attempt: 2 } }]);
    expect(settle(1, BUSY)).toEqual([]);
  });

  it('goes out once, and not again, after its incident is resolved', () => {
    resolve();
    expect(types(attempt(SILENT))).toEqual(['notice.settled']);
    log.now += dueIn();
    expect(types([...begin(), ...begin()])).toEqual(['notice.dropped']);
  });
});

it('does not repeat an uncertain log notice, and keeps it in the outbox', () => {
  const { text } = fail('tool').data;
  expect(exhaust(SILENT)).toEqual([1, 'notice.captured']);
  expect(log.history.at(-1).data).toMatchObject({ to: OWNER, text });
});

describe('a message that is set aside', () => {
  const setAside = (event, service = 'alerter') => log.when(setMessageAside, { service, event, reason: 'bad\nshape' });

  it('is recorded once for each service, with one log notice', () => {
    const event = fail('tool');
    const [letter, ...others] = [...setAside(event), ...setAside(event), ...setAside(event, 'scheduler')];
    expect(others).toMatchObject([{ data: { service: 'scheduler', position: event.position } }]);
    expect([...log.when(announceDeadLetter, letter), ...log.when(announceDeadLetter, letter)]).toMatchObject([
      { data: { kind: 'log', channel: 'chat', incident: null, text: expect.stringContaining('SYMPT bad shape') } },
    ]);
  });

  it('yields no dead letter about itself', () => {
    const [letter] = setAside(fail('tool'));
    expect(setAside(letter)).toEqual([]);
  });
});
