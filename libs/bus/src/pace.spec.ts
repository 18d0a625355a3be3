import { Pace, weightOf } from './pace';

it.each([
  [999, 400, false],
  [1000, 400, true],
  [9, 1_000_000, false],
  [10, 17_000, true],
])('%d events of %d bytes at once are a flood: %s', (events, bytes, isFlood) => {
  const pace = new Pace();
  pace.count(events * weightOf(bytes));
  expect(pace.isFlood).toBe(isFlood);
});
