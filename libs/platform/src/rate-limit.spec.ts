import { RateLimit } from './rate-limit';

afterEach(() => jest.useRealTimers());

it('admits a sender again once the seconds that it named have passed', () => {
  jest.useFakeTimers();
  const rate = new RateLimit(2);
  expect(['a', 'a', 'a', 'b'].map((sender) => rate.admits(sender))).toEqual([true, true, false, true]);
  jest.advanceTimersByTime(20_500);
  expect([rate.admits('a'), rate.secondsLeft()]).toEqual([false, 40]);
  jest.advanceTimersByTime(40_000);
  expect(rate.admits('a')).toBe(true);
});
