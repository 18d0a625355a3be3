import cases from './cases/cron.json';
import { isTimezone, nextSlot, parseDuration, parseSchedule, ScheduleError, shortestGapMs } from '.';

function slots(cron, timezone, from, count) {
  const schedule = parseSchedule(cron, timezone);
  let at = Date.parse(from);
  return Array.from({ length: count }, () => new Date((at = nextSlot(schedule, at))).toISOString().replace('.000', ''));
}

function refusal(cron, timezone = 'UTC') {
  try {
    parseSchedule(cron, timezone);
  } catch (error) {
    if (error instanceof ScheduleError) return `${error.message} ${error.fix}`;
    throw error;
  }
  return 'accepted';
}

describe('slots', () => {
  it.each(cases.slots)('$name', ({ cron, timezone, from, next }) => {
    expect(slots(cron, timezone, from, next.length)).toEqual(next);
  });

  it.each([
    ['0 0 29 2 */7', 'UTC', '2088-03-01T00:00:00Z', '2128-02-29T00:00:00Z'],
    ['* 0 29 2 */7', 'Europe/Berlin', '2033-01-01T00:00:00Z', '2060-02-28T23:00:00Z'],
    ['0 12 30 12 *', 'Pacific/Apia', '2011-12-01T00:00:00Z', '2011-12-30T10:00:00Z'],
    ['* 12 30 12 *', 'Pacific/Apia', '2011-12-01T00:00:00Z', '2012-12-29T22:00:00Z'],
    ['0 0 31 4 mon', 'UTC', '2027-01-01T00:00:00Z', '2027-04-05T00:00:00Z'],
    ['*/90 * * * *', 'UTC', '2027-01-01T00:00:00Z', '2027-01-01T01:00:00Z'],
    ['0 0 * * Sat-Sun', 'utc', '2027-01-02T00:00:00Z', '2027-01-03T00:00:00Z'],
    [' 0\t9  * * Monday\r\n', 'europe/berlin', '2027-01-01T00:00:00Z', '2027-01-04T08:00:00Z'],
    ['@WEEKLY', 'UTC', '2027-01-01T00:00:00Z', '2027-01-03T00:00:00Z'],
    ['* * * * * *', 'UTC', '2027-01-01T00:00:00.999Z', '2027-01-01T00:00:01Z'],
    ['@every 1s', 'UTC', '2027-01-01T00:00:00.001Z', '2027-01-01T00:00:01Z'],
  ])('%j in %s after %s is %s', (cron, timezone, from, next) => {
    expect(slots(cron, timezone, from, 1)).toEqual([next]);
  });
});

describe('refusals', () => {
  it.each(cases.refused)('$cron: $because', ({ cron }) => {
    expect(() => parseSchedule(cron, 'UTC')).toThrow(ScheduleError);
  });

  it.each([
    ['5/15 * * * *', 'Write 5-59/15'],
    ['0 0 31 4 *', 'never fires'],
    ['0 0 30,31 feb */2', 'never fires'],
    ['0 22-2 * * *', '22-23,0-2'],
    ['0 0 ? * mon', 'There is no ?'],
    ['0 0 0 * *', 'from 1 to 31'],
    ['0 0 * * funday', 'a name such as mon'],
    ['1,,2 * * * *', 'cannot be read'],
    ['', 'has 0'],
    ['@every 0s', 'from 1s'],
    ['@every 1.5s', 'whole seconds'],
    ['@every 1M', '@every 10m'],
    ['@every 9999999d', 'to 3650d'],
    [`${'1,'.repeat(500)}1 * * * *`, 'longer than 1000'],
  ])('%#: says why and how to mend it', (cron, words) => {
    expect(refusal(cron)).toContain(words);
  });

  it('refuses a cron whose every time is skipped by the clocks', () => {
    expect(refusal('* 2 8-14 3 */7', 'America/Chicago')).toContain('skip all of its times');
  });

  it('refuses an unknown zone', () => {
    expect(refusal('@every 1m', 'Mars/Olympus')).toContain('not a time zone');
  });
});

it('knows the zones of the tz database, and no offsets or loose abbreviations', () => {
  const zones = ['UTC', 'CET', 'Etc/GMT+5', 'America/Port-au-Prince', 'asia/kolkata'];
  expect([...zones, 'BST', 'IST', '+01:00', 'local', 'Berlin', ''].filter(isTimezone)).toEqual(zones);
});

it.each([
  ['90s', 90],
  ['10m', 600],
  ['3H', 10_800],
  ['7d', 604_800],
  ['1h30m', 5400],
  ['1h 30m', 5400],
  ['1.1h', 3960],
  ['45', 45],
  [45, 45],
  ...['', 'h', '1M', '5ms', '30m1h', '1h30', '-1s', '1e3', -1, NaN, Infinity].map((text) => [text, undefined]),
])('reads the duration %p as %p', (text, seconds) => {
  expect(parseDuration(text)).toBe(seconds);
});

it.each([
  ['@every 90s', 90],
  ['*/7 * * * *', 240],
  ['0,50 0,59 0,23 * * *', 10],
  ['0 9 * * mon,thu', 3 * 86_400],
  ['@monthly', 28 * 86_400],
  ['0 0 29 2 */7', 10_227 * 86_400],
])('finds the shortest gap of %j', (cron, seconds) => {
  expect(shortestGapMs(parseSchedule(cron, 'UTC'), Date.UTC(2027, 2, 5))).toBe(seconds * 1000);
});
