import fc from 'fast-check';
import { LIMITS, MONITOR_LIMITS } from '#libs/contracts';
import { attemptsIn, batchEvent, parseAttempt } from '.';

const GOOD = { monitor: 'ledger', revision: 1, slot: 0, probe: 'home', number: 1, passed: true, duration_ms: 12 };
const bytesOf = (attempts) => Buffer.byteLength(JSON.stringify(batchEvent('prb_0123456789ab', attempts).data));

it('gives back the attempts that it was given', () => {
  const whole = fc.nat(3);
  const attempt = fc.record(
    {
      monitor: fc.constantFrom('a', 'b', '__proto__'),
      revision: whole,
      slot: whole,
      probe: fc.constantFrom('home', 'cloud'),
      number: whole,
      passed: fc.boolean(),
      duration_ms: whole,
      canary_passed: fc.boolean(),
      dns_ms: whole,
      status: whole,
      cert_days: fc.integer({ min: -1, max: 1 }),
      error: fc.constantFrom('', 'home', 'refused'),
    },
    { requiredKeys: Object.keys(GOOD) },
  );
  const property = fc.property(fc.array(attempt, { minLength: 1 }), (attempts) => {
    expect(attemptsIn(JSON.parse(JSON.stringify(batchEvent('p', attempts))))).toEqual(attempts);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('takes at most 50 bytes for each of 500 HTTPS attempts, before compression', () => {
  const attempts = Array.from({ length: 500 }, (_, n) => ({
    ...GOOD,
    monitor: `service-${1000 + n}`,
    revision: 1 + (n % 4),
    slot: 80_000 + n,
    duration_ms: 100 + n,
    dns_ms: n % 20,
    connect_ms: 10 + (n % 80),
    tls_ms: 20 + (n % 70),
    first_byte_ms: 50 + n,
    status: 200,
    cert_days: n % 90,
  }));
  expect(bytesOf(attempts) / 500).toBeLessThanOrEqual(50);
});

it('fits the largest event of attempts in the log', () => {
  const attempts = Array.from({ length: MONITOR_LIMITS.attemptsPerEvent }, (_, n) =>
    parseAttempt({ ...GOOD, monitor: `${n}`.padEnd(63, 'x'), error: `${n}${'\u0001\ud800€'.repeat(999)}` }),
  );
  expect(bytesOf(attempts)).toBeLessThan(LIMITS.eventBytes);
});

it('rounds timings, and drops nulls and unknown fields', () => {
  expect(parseAttempt({ ...GOOD, duration_ms: 11.6, canary_passed: null, tls_ms: null, more: {} })).toEqual(GOOD);
});

it.each([
  { monitor: 'a/b' },
  { slot: -1 },
  { slot: 0.5 },
  { slot: '0' },
  { number: 0 },
  { passed: 1 },
  { canary_passed: 'yes' },
  { duration_ms: undefined },
  { duration_ms: 1e300 },
  { dns_ms: -1 },
  { error: {} },
  { check_id: '../x y' },
])('finds %j invalid', (change) => {
  expect(parseAttempt({ ...GOOD, ...change })).toBeUndefined();
});
