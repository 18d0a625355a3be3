import fc from 'fast-check';
import { batchEvent } from '#libs/monitors';
import { chartOf, latency, latencyIds } from './latency';
import { BLANK_LEDGER, daysOf, entered, sharesOf } from './ledger';
import { uptime } from './uptime';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const START = Date.parse('2027-03-01T00:00:00Z');
const iso = (ms) => new Date(START + ms).toISOString();

function fold(projection, events) {
  const rows = new Map();
  for (const event of events) {
    for (const id of projection.idsOf(event)) rows.set(id, projection.evolve(rows.get(id) ?? null, event, id));
  }
  return rows;
}

it('gives the same shares as summing the whole history, from a row of bounded size', () => {
  const states = fc.constantFrom('healthy', 'failing', 'degraded', 'unknown');
  const lengths = fc.oneof(fc.nat(3 * HOUR), fc.nat(40 * DAY));
  const property = fc.property(fc.array(fc.tuple(states, lengths), { maxLength: 30 }), (history) => {
    let [ledger, now] = [BLANK_LEDGER, START];
    const stretches = history.map(([state, length]) => {
      ledger = entered(ledger, state, now);
      return { state, from: now, until: (now += length) };
    });
    const shares = sharesOf(ledger, now);
    for (const [period, unit, count] of [
      ['24h', HOUR, 24],
      ['30d', DAY, 30],
      ['90d', DAY, 90],
    ]) {
      const start = (Math.floor(now / unit) - count + 1) * unit;
      const ms = (wanted) =>
        stretches.reduce(
          (sum, { state, from, until }) => sum + (state === wanted ? Math.max(0, until - Math.max(from, start)) : 0),
          0,
        );
      const [up, down, degraded] = ['healthy', 'failing', 'degraded'].map(ms);
      expect(shares[period]).toEqual({
        ratio: up + down > 0 ? expect.closeTo(up / (up + down), 9) : null,
        up_seconds: up / 1000,
        down_seconds: down / 1000,
        degraded_seconds: degraded / 1000,
        unknown_seconds: (now - start - up - down - degraded) / 1000,
      });
    }
    expect(Object.keys(ledger.days).length + Object.keys(ledger.hours).length).toBeLessThanOrEqual(114);
  });
  fc.assert(property, { seed: 5 });
});

it('counts a runner as up only after its first run, with no incident, no pause and Midwatch at work', () => {
  const at = (hours, type, data = {}) => ({ type, subject: 'sync', time: iso(hours * HOUR), data });
  const incident = (kind) => ({ incident: { incident_id: kind, subject: 'sync', class: kind } });
  const rows = fold(uptime, [
    at(0, 'runner.saved'),
    at(4, 'incident.opened', incident('tool')),
    at(5, 'incident.opened', incident('liveness')),
    at(5, 'incident.resolved', incident('tool')),
    at(6, 'incident.resolved', incident('liveness')),
    at(7, 'incident.opened', incident('dead_letters')),
    at(8, 'runner.paused'),
    at(9, 'runner.resumed'),
    at(13, 'downtime.noticed', { from: iso(10 * HOUR), until: iso(13 * HOUR) }),
  ]);
  const { ledger, episodes } = rows.get('runner/sync');
  const unwatched = { savedAt: START, firstRunAt: START + 2 * HOUR, downtime: rows.get('midwatch').ledger };
  const now = START + 14 * HOUR;
  const expected = { up_seconds: 6 * 3600, down_seconds: 2 * 3600, ratio: 0.75 };
  expect(sharesOf(ledger, now, unwatched)).toMatchObject({ '24h': expected, '90d': expected });
  expect(daysOf(ledger, now, unwatched).slice(-2)).toMatchObject([{ day: '2027-02-28', ratio: null }, expected]);
  expect(episodes.map(({ ended_at }) => ended_at)).toEqual([iso(6 * HOUR), iso(5 * HOUR)]);
});

it('sums latency by step, and lets an hour take the place of the one 90 days before', () => {
  const batch = (ms, ...durations) => ({
    ...batchEvent(
      'p',
      durations.map((duration_ms) => ({ monitor: 'api', probe: 'a', passed: duration_ms < 1000, duration_ms })),
    ),
    time: iso(ms),
  });
  const now = 90 * DAY + HOUR / 2;
  const rows = fold(latency, [batch(0, 999), batch(90 * DAY, 10, 5000), batch(90 * DAY + 1, 31), batch(now, 5000)]);
  const chart = (period, at) =>
    chartOf(
      latencyIds('api', period, START + at).flatMap((id) => rows.get(id) ?? []),
      period,
      START + at,
    ).points;

  expect(rows.size).toBe(1);
  expect(chart('24h', now)).toEqual([
    { at: iso(90 * DAY), passed: 2, failed: 1, mean_ms: 20.5, max_ms: 31 },
    { at: iso(now), passed: 0, failed: 1, mean_ms: null, max_ms: null },
  ]);
  expect(chart('90d', now)).toEqual([{ at: iso(90 * DAY), passed: 2, failed: 2, mean_ms: 20.5, max_ms: 31 }]);
  expect(chart('24h', now + 90 * DAY)).toEqual([]);
});

it('takes an hour from a rollup, unless the hour 90 days later has its place', () => {
  const attempt = { monitor: 'api', revision: 1, slot: 0, probe: 'home', number: 1, passed: true, duration_ms: 7 };
  const [old, overwritten, newer] = [0, HOUR, 90 * DAY + HOUR].map((at) => ({
    ...batchEvent('local', [attempt]),
    time: iso(at),
  }));
  const hours = [...fold(latency, [old, overwritten]).values()];
  const rollup = { type: 'monitor.rolled_up', subject: 'api', time: iso(91 * DAY), data: { monitor: 'api', hours } };
  const whole = fold(latency, [old, overwritten, newer]);
  expect(fold(latency, [old, overwritten, newer, rollup, rollup])).toEqual(whole);
  expect(fold(latency, [newer, rollup])).toEqual(whole);
});
