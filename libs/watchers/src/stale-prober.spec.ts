import { INCIDENT_STREAMS, beginDelivery, noticeStream, settleDelivery } from '#libs/incidents';
import { createProber, enrolProber, proberStream, revokeProber } from '#libs/monitors';
import { downtimeStream } from '#libs/pings';
import { settingsStream } from '#libs/runs';
import { Scenario } from '#libs/testing';
import { WATCHER_STREAMS, watchProber } from '.';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const START = Date.parse('2027-03-01T12:00:00Z');
const prober_id = 'prb_cloud-1';
const by = 'ada';
let log, surroundings, contact;

beforeEach(() => {
  log = new Scenario([settingsStream, proberStream, downtimeStream, ...INCIDENT_STREAMS, ...WATCHER_STREAMS], START);
  surroundings = { gatewayUrl: 'http://127.0.0.1', hasMail: true, repeatMs: HOUR, groupMs: 5000 };
  contact = new Date(START);
  log.given({
    type: 'settings.saved',
    subject: 'midwatch',
    data: { by, settings: { owner_email: 'ops@example.org' } },
  });
  log.when(createProber, { prober_id, network_label: 'cloud', by });
  log.when(enrolProber, { prober_id });
});

const types = (events) => events.map(({ type }) => type).join(' ');
const mail = () => log.history.findLast(({ type }) => type === 'prober.missed').data.notice_id;
const MAILED = 'prober.missed notice.queued';

function lookAfter(ms, watchedSince = 0) {
  log.now += ms;
  return types(
    log.when(watchProber, { prober_id, contact, watchedSince, staleMs: 2 * MINUTE, repeatMs: HOUR, surroundings }),
  );
}

function tryAfter(ms, delivery) {
  log.now += ms;
  const notice_id = mail();
  const [intent] = log.when(beginDelivery, { notice_id, patienceMs: 1000, surroundings });
  if (intent)
    log.when(settleDelivery, {
      notice_id,
      attempt: intent.data.attempt,
      delivery: { detail: '', ...delivery },
      surroundings,
    });
  return intent !== undefined;
}

it.each(['accepted', 'uncertain'])('mails at two minutes, and after %s mail not again in that hour', (outcome) => {
  expect([lookAfter(2 * MINUTE - 1), lookAfter(1), lookAfter(0)]).toEqual(['', MAILED, '']);
  expect(log.read(noticeStream, mail())).toMatchObject({
    channel: null,
    body: { text: expect.stringContaining('prb_cloud-1 on cloud') },
  });
  expect([tryAfter(MINUTE, { outcome }), tryAfter(MINUTE, { outcome })]).toEqual([true, false]);
  expect([lookAfter(59 * MINUTE - 1), lookAfter(1)]).toEqual(['', MAILED]);
});

it('captures one an hour when there is no mail', () => {
  surroundings.hasMail = false;
  const captured = 'prober.missed notice.captured';
  expect([lookAfter(2 * MINUTE), lookAfter(HOUR - 1), lookAfter(1)]).toEqual([captured, '', captured]);
});

it.each([true, false])('tries a rejection again after 10 s, permanent: %s, and makes no dead letter', (permanent) => {
  const rejected = { outcome: 'rejected', permanent };
  lookAfter(2 * MINUTE);
  expect([tryAfter(0, rejected), tryAfter(9999, rejected), lookAfter(0), tryAfter(1, rejected)]).toEqual([
    true,
    false,
    '',
    true,
  ]);
  while (tryAfter(5 * MINUTE, rejected));
  expect(types(log.history.slice(-3))).toBe('notice.settled channel.failed notice.captured');
});

it.each([
  ['is back', () => (contact = new Date(log.now))],
  ['is revoked', () => log.when(revokeProber, { prober_id, by })],
])('gives up mail that has not gone out once the prober %s', (_, act) => {
  lookAfter(2 * MINUTE);
  tryAfter(0, { outcome: 'rejected' });
  act();
  expect([lookAfter(0), tryAfter(MINUTE, { outcome: 'accepted' }), lookAfter(0)]).toEqual([
    'notice.dropped',
    false,
    '',
  ]);
});

it("blames no prober for Midwatch's own downtime", () => {
  expect(lookAfter(HOUR, START + HOUR)).toBe('');
  const data = { from: new Date(START).toISOString(), until: new Date(log.now).toISOString() };
  log.given({ type: 'downtime.noticed', subject: 'midwatch', data });
  expect([lookAfter(2 * MINUTE - 1), lookAfter(1)]).toEqual(['', MAILED]);
});
