// What people type, well or badly: schedules, durations and key expressions.
import fc from 'fast-check';
import { slipsOf } from '#libs/testing';
import { keyFor, parseKeyExpression } from './key';
import { nextSlot, parseDuration, parseSchedule, ScheduleError } from './schedule';

const SEEDED = { seed: 1, numRuns: 1000 };
const NOW = Date.UTC(2027, 2, 1);

it('gives a schedule slots within its fields, or refuses it with a fix', () => {
  const texts = slipsOf(
    ['*/5 9-17 * * mon-fri', '0 0 1,15 jan-jun/2 *', '30 0 0 29 2 7', '@every 1h30m', '@daily'],
    [...'*/-, 0179@?L#.', '60', '31', 'sun', '9'.repeat(400), 'constructor'],
  );
  const holds = fc.property(texts, fc.constantFrom('UTC', 'Europe/Berlin'), (text, zone) => {
    let schedule;
    try {
      schedule = parseSchedule(text, zone);
    } catch (error) {
      expect(error).toBeInstanceOf(ScheduleError);
      return void expect(`${error.message} ${error.fix}`).not.toMatch(/undefined|NaN|Infinity/);
    }
    const slot = nextSlot(schedule, NOW);
    expect([slot > NOW, slot % 1000]).toEqual([true, 0]);
    const bounds = {
      seconds: [0, 59],
      minutes: [0, 59],
      hours: [0, 23],
      days: [1, 31],
      months: [1, 12],
      weekdays: [0, 6],
    };
    for (const [field, [least, most]] of Object.entries(schedule.kind === 'cron' ? bounds : {}))
      expect(schedule[field].every((value) => Number.isInteger(value) && value >= least && value <= most)).toBe(true);
  });
  fc.assert(holds, SEEDED);
});

it('reads a duration as the sum of its parts, and passes over no character', () => {
  const SECONDS = { d: 86_400, h: 3600, m: 60, s: 1, '': 1 };
  const holds = fc.property(slipsOf(['1d 2h 3m 4s', '1.5h', '90', '7D'], [...'dhmsMwe.,-+ 019', 'ms']), (text) => {
    const seconds = parseDuration(text);
    if (seconds === undefined) return;
    expect(text.trim()).toMatch(/^(\d+(\.\d+)?|(\d+(\.\d+)? ?[dDhHmsS] ?)+)$/);
    const parts = [...text.toLowerCase().matchAll(/([\d.]+) ?([dhms]?)/g)];
    expect(seconds).toBeCloseTo(
      parts.reduce((sum, [, amount, unit]) => sum + amount * SECONDS[unit], 0),
      2,
    );
  });
  fc.assert(holds, SEEDED);
});

it('takes every term of a key expression or none, and then has a key for any input', () => {
  const texts = slipsOf(
    ['sha256(input.a.b + slot)', 'SHA256 ( input_revision+prompt_version )'],
    [...'+(). a', '.__proto__', '.length', '+ input.a'],
  );
  const inputs = fc.oneof(fc.jsonValue(), fc.record({ a: fc.record({ b: fc.jsonValue() }) }));
  const holds = fc.property(texts, inputs, (text, input) => {
    let terms;
    try {
      terms = parseKeyExpression(text);
    } catch (error) {
      return void expect(error.message).toMatch(/sha256\(a \+ b\)|is none of/);
    }
    expect(`(${terms.join('+')})`).toBe(text.replace(/\s/g, '').slice('sha256'.length));
    const { key, missing } = keyFor(text, { input_revision: 'r', prompt_version: 'v', slot: null, input });
    if (missing === undefined) expect(key).toMatch(/^[0-9a-f]{64}$/);
    else expect(terms.filter((term) => term.startsWith('input.'))).toContain(missing);
  });
  fc.assert(holds, SEEDED);
});
