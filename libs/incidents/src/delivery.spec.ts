import { DEAD_LETTER_STREAMS, setMessageAside } from '#libs/dead-letters';
import { readSettings } from '#libs/runs';
import { Scenario } from '#libs/testing';
import { beginDelivery, explain, failingChannelWarnings, noticeStream, resolveIncident, settleDelivery } from '.';
import { HOUR, OWNER, World, failed } from '../test/world';

const PATIENCE_MS = 20_000;
const BUSY = { outcome: 'rejected', detail: 'HTTP 503' };
const GONE = { outcome: 'rejected', permanent: true, detail: 'HTTP 410' };
const SILENT = { outcome: 'uncertain', detail: 'no answer' };
const types = (events) => events.map(({ type }) => type);
let log;
let notice_id;

const resolve = () => log.when(resolveIncident, { incident_id: 'sync.state.1', by: 'ada' });
const dueIn = () => Date.parse(noticeStream.dueAt(log.read(noticeStream, notice_id))) - log.now;
const begin = () => log.when(beginDelivery, { notice_id, patienceMs: PATIENCE_MS, surroundings: log.surroundings });
const settle = (attempt, delivery) =>
  log.when(settleDelivery, { notice_id, attempt, delivery, surroundings: log.surroundings });

/** Turns to the newest notice. */
function follow() {
  const notice = log.history.findLast(({ type }) => type === 'notice.queued');
  notice_id = notice.data.notice_id;
  return notice;
}

function fail(failureClass) {
  log = new World();
  log.happen('sync', failed(failureClass));
  return follow();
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

  it('goes to the owner by mail when its channel refuses it, and to the outbox when that fails too', () => {
    log.surroundings.hasMail = true;
    expect(exhaust(GONE)).toEqual([1, 'notice.queued']);
    follow();
    expect(exhaust(GONE)).toEqual([1, 'notice.captured']);
    expect(explain(log.read, 'sync.state.1').notices).toMatchObject([
      { channel: 'phone', outcome: 'rejected' },
      { channel: null, detail: 'HTTP 410; it is in the local outbox' },
    ]);
  });

  it('is not sent again after its incident is resolved', () => {
    expect(types(attempt(SILENT))).toEqual(['notice.settled']);
    resolve();
    log.now += dueIn();
    expect(types([...begin(), ...begin()])).toEqual(['notice.dropped']);
  });
});

describe('a channel', () => {
  const warnings = () => failingChannelWarnings(log.read, log.surroundings.hasMail, readSettings(log.read));

  it.each([GONE, BUSY, SILENT])('is warned of once a page is given up on after %j, until it takes one', (delivery) => {
    fail('state');
    exhaust(delivery);
    expect(warnings()).toEqual([expect.stringMatching(`^phone .*${delivery.detail}.*only the local outbox`)]);
    log.pass(HOUR);
    follow();
    attempt({ outcome: 'accepted', detail: 'HTTP 200' });
    expect(warnings()).toEqual([]);
  });

  it('is not warned of for a try that will be repeated, or for one uncertain log notice', () => {
    fail('tool');
    attempt(BUSY);
    attempt(SILENT);
    expect(warnings()).toEqual([]);
  });

  it("has its pages sent to the owner, until the owner's mail fails too", () => {
    fail('state');
    log.surroundings.hasMail = true;
    exhaust(GONE);
    expect(warnings()).toEqual([expect.stringMatching(/^phone .*go to owner_email/)]);
    follow();
    exhaust(GONE);
    expect(warnings()).toEqual(['phone', 'owner_email'].map((name) => expect.stringMatching(`^${name} .*outbox`)));
  });
});

it('does not repeat an uncertain log notice, and keeps it in the outbox', () => {
  const { text } = fail('tool').data;
  expect(exhaust(SILENT)).toEqual([1, 'notice.captured']);
  expect(log.history.at(-1).data).toMatchObject({ to: OWNER, text });
});

it('makes one dead letter of a log notice that is refused, and none of what follows from that', () => {
  fail('tool');
  expect(exhaust(GONE)).toEqual([1, 'dead_letter.recorded']);
  const { dead_letter_id, channel, body } = log.history.at(-1).data;
  log.pass(0);
  expect(follow().data.text).toContain(`DEAD LETTER ${dead_letter_id}`);
  expect(exhaust(GONE)).toEqual([1, 'notice.captured']);
  log.happen('sync', ['dead_letter.renotified', { dead_letter_id, notice_id: 'ntc_again', channel, body }]);
  expect(follow().data).toMatchObject({ notice_id: 'ntc_again', channel: 'log', ...body });
  expect(exhaust(GONE)).toEqual([1, 'notice.settled']);
});

it('sets a message aside once for each service, and never a dead letter about one', () => {
  const event = fail('tool');
  const letters = new Scenario(DEAD_LETTER_STREAMS, log.now);
  const setAside = (event, service = 'alerter') =>
    letters.when(setMessageAside, { service, event, reason: 'bad shape' });
  const [letter, ...others] = [...setAside(event), ...setAside(event), ...setAside(event, 'scheduler')];
  expect(others).toMatchObject([{ data: { service: 'scheduler', position: event.position } }]);
  expect(setAside(letter)).toEqual([]);
});
