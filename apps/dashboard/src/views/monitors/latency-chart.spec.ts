import { chartOf } from './latency-chart';

it.each([
  ['joins points that are always many steps apart', [0, 24, 48, 72], [9, 9, 9, 9]],
  ['leaves a gap where attempts stopped', [0, 2, 4, 20, 22], [9, 9, 9, null, 9, 9]],
])('%s', (_, hours, means) => {
  const points = hours.map((hour) => ({
    at: new Date(hour * 3_600_000).toISOString(),
    passed: 1,
    failed: 0,
    mean_ms: 9,
    max_ms: 9,
  }));
  expect(chartOf({ period: '30d', step_seconds: 7200, points }).series[0].values).toEqual(means);
});
