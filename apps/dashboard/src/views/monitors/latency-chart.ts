import type { Latency } from '#libs/contracts';
import type { ChartProps } from '../../ui/chart';
import { duration } from '../../ui/format';
import { milliseconds } from './wording';

/** An unusually long stretch with no attempts is a gap in the lines. */
export function chartOf({ points, step_seconds }: Latency): ChartProps {
  // The spacing comes from the points, since a line between two gaps would not be drawn at all.
  const times = points.map(({ at }) => Date.parse(at));
  const spaces = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const usualMs = spaces.toSorted((a, b) => a - b)[Math.floor((spaces.length - 1) / 2)] ?? 0;
  const steps = points.flatMap(({ at, mean_ms, max_ms }, index) => {
    const step = { time: Date.parse(at), mean_ms, max_ms };
    const isAfterGap = step.time - Date.parse(points[index - 1]?.at ?? at) > 2 * usualMs;
    return isAfterGap ? [{ time: step.time - usualMs, mean_ms: null, max_ms: null }, step] : [step];
  });
  return {
    title: `Attempts that passed, in steps of ${duration(step_seconds)}`,
    times: steps.map(({ time }) => time),
    series: [
      { name: 'Mean', values: steps.map(({ mean_ms }) => mean_ms) },
      { name: 'Slowest', values: steps.map(({ max_ms }) => max_ms) },
    ],
    format: milliseconds,
  };
}
