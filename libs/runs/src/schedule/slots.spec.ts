import fc from 'fast-check';
import { DateTime } from 'luxon';
import { nextSlot, parseSchedule, shortestGapMs } from '.';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const RUNS = { seed: 2027, numRuns: 30 };

/** A field's text, beside a test for its values that owes nothing to the parser. */
function field(min, max, likely = max) {
  const value = fc.oneof(fc.integer({ min, max }), fc.integer({ min, max: likely }));
  const step = fc.integer({ min: 1, max: max + 2 });
  return fc.oneof(
    fc.constant({ text: '*', has: () => true }),
    step.map((by) => ({ text: `*/${by}`, has: (n) => (n - min) % by === 0 })),
    fc
      .array(value, { minLength: 1, maxLength: 4 })
      .map((list) => ({ text: list.join(), has: (n) => list.includes(n) })),
    fc.tuple(value, value, fc.integer({ min: 1, max: 3 })).map(([a, b, by]) => {
      const [low, high] = [Math.min(a, b), Math.max(a, b)];
      return { text: `${low}-${high}/${by}`, has: (n) => n >= low && n <= high && (n - low) % by === 0 };
    }),
  );
}

const mostlyAny = (rest) => fc.oneof({ arbitrary: fc.constant({ text: '*', has: () => true }), weight: 3 }, rest);

const crons = fc
  .tuple(field(0, 59), field(0, 23, 3), mostlyAny(field(1, 28)), mostlyAny(field(0, 7)))
  .map(([minute, hour, day, weekday]) => ({
    text: `${minute.text} ${hour.text} ${day.text} * ${weekday.text}`,
    realTime: minute.text[0] === '*' || hour.text[0] === '*',
    matches(wall) {
      const date = new Date(wall);
      if (!minute.has(date.getUTCMinutes()) || !hour.has(date.getUTCHours())) return false;
      const days = [day.has(date.getUTCDate()), weekday.has(date.getUTCDay()) || weekday.has(date.getUTCDay() || 7)];
      return day.text[0] === '*' || weekday.text[0] === '*' ? days.every(Boolean) : days.some(Boolean);
    },
  }));

/** Each minute from `start`, with what the zone's clocks show. */
function ticks(zone, start, days) {
  let offset = 0;
  return Array.from({ length: days * 1440 }, (_, index) => {
    const at = start + index * MINUTE;
    if (index % 15 === 0) offset = DateTime.fromMillis(at, { zone }).offset * MINUTE;
    return { at, wall: at + offset };
  });
}

/** Watches the clock minute by minute, as cron itself does. */
function watch(cron, clock) {
  let reached = clock[0].wall - MINUTE;
  const fires = ({ wall }) => {
    if (cron.realTime) return cron.matches(wall);
    let due = false;
    while (reached < wall) due = cron.matches((reached += MINUTE)) || due;
    return due;
  };
  return clock.filter(fires).map(({ at }) => at);
}

it.each([
  ['Europe/Berlin', '2027-03-28'],
  ['Europe/Berlin', '2027-10-31'],
  ['America/Havana', '2027-03-14'],
  ['America/Havana', '2027-11-07'],
  ['America/Santiago', '2027-04-04'],
  ['Australia/Lord_Howe', '2027-04-03'],
  ['Australia/Lord_Howe', '2027-10-02'],
  ['Antarctica/Troll', '2027-10-31'],
  ['Africa/Cairo', '2010-09-30'],
  ['Asia/Gaza', '2021-10-28'],
  ['Pacific/Apia', '2011-12-30'],
  ['Pacific/Kwajalein', '1969-09-30'],
])('agrees with watching the clock in %s around %s', (zone, date) => {
  const clock = ticks(zone, Date.parse(date) - 3 * DAY, 7);
  const [start, end] = [clock[0].at, clock.at(-1).at];
  const change = clock.find(({ at, wall }) => wall - at !== clock[0].wall - start).at;
  const starts = fc.array(fc.integer({ min: change - 180 * MINUTE, max: change + 180 * MINUTE }), { minLength: 5 });

  const agrees = fc.property(crons, starts, (cron, afters) => {
    const schedule = parseSchedule(cron.text, zone);
    const expected = watch(cron, clock);
    const found = [];
    for (let at = nextSlot(schedule, start - 1); at <= end; at = nextSlot(schedule, at)) found.push(at);
    expect(found.join()).toBe(expected.join());
    for (const after of [...afters, change - 1, change]) {
      expect(Math.min(nextSlot(schedule, after), end)).toBe(expected.find((slot) => slot > after) ?? end);
    }
  });
  fc.assert(agrees, RUNS);
});

it('finds the gap that a walk through the slots finds', () => {
  const start = Date.UTC(2027, 0, 1);
  const sparse = fc.tuple(field(0, 59), field(0, 23), field(0, 7)).filter(([minute]) => minute.text !== '*');
  const agrees = fc.property(sparse, ([minute, hour, weekday]) => {
    const schedule = parseSchedule(`${minute.text} ${hour.text} * * ${weekday.text}`, 'UTC');
    let shortest = Infinity;
    for (let at = nextSlot(schedule, start); at < start + 15 * DAY; at = nextSlot(schedule, at)) {
      shortest = Math.min(shortest, nextSlot(schedule, at) - at);
    }
    expect(shortestGapMs(schedule, start)).toBe(shortest);
  });
  fc.assert(agrees, RUNS);
});
