import type { Measure } from '../measures';
import { arrivalCosts } from './history';
import { holdMonitors, type Scale } from './scale';
import { plainInsert, storeAttempts } from './storage';

const THREE = 'Midwatch, three networks';
const ONE = 'Midwatch, one network';
const INSERT = 'plain 500-row INSERT';
const ON_DISK = 'on disk, with indexes';
const AS_JSON = 'as JSON';
const LIMIT = 'the limit';
const MONTH = 'after a month';
const MINUTE = 'after a minute';

/** Contenders that each report one figure of the same run. The first of them starts it, once in each round. */
export function figuresOf<Result>(
  run: () => Promise<Result>,
  figures: Record<string, (result: Result) => number>,
): Measure['contenders'] {
  let result: Result;
  return Object.fromEntries(
    Object.entries(figures).map(([name, figure], index) => [
      name,
      async (): Promise<number> => figure((result = index === 0 ? await run() : result)),
    ]),
  );
}

const SCALE_FIGURES: [name: string, figure: (scale: Scale, count: number) => number, goal?: number][] = [
  ['% of due attempts stored', (scale) => scale.storedPercent],
  ['slot to log, median ms', (scale) => scale.delayMedian, 1.5],
  ['slot to log, longest ms', (scale) => scale.delayMost],
  ["services' % of a core for each 1,000", (scale, count) => (scale.servicesCpuPercent * 1000) / count, 1.5],
  ["services' peak MB", (scale) => scale.servicesPeakMb],
  ["a prober's peak MB", (scale) => scale.proberPeakMb],
  ['list, ms', (scale) => scale.listMs, 1.5],
  ['grid, ms', (scale) => scale.gridMs],
];

function atScale(count: number): Measure['contenders'] {
  const figures = SCALE_FIGURES.map(
    ([name, figure]) => [`${count}: ${name}`, (scale: Scale) => figure(scale, count)] as const,
  );
  return figuresOf(() => holdMonitors(count, 4), Object.fromEntries(figures));
}

export const MONITOR_MEASURES: Measure[] = [
  {
    name: 'attempts',
    title: 'Probe attempts stored a second',
    contenders: {
      [THREE]: async () => (await storeAttempts(3)).perSecond,
      [ONE]: async () => (await storeAttempts(1)).perSecond,
      [INSERT]: (midwatch) => midwatch.withDatabase((url) => plainInsert(url, 100_000)),
    },
    comparisons: [THREE, ONE].map((ours) => ({ ours, theirs: INSERT, goal: 0.4 })),
  },
  {
    name: 'attempt-bytes',
    title: 'Log bytes for each probe attempt, in batches of 500',
    lowerIsBetter: true,
    contenders: {
      ...figuresOf(() => storeAttempts(3), {
        [ON_DISK]: ({ diskBytes }) => diskBytes,
        [AS_JSON]: ({ jsonBytes }) => jsonBytes,
      }),
      [LIMIT]: () => Promise.resolve(50),
    },
    comparisons: [ON_DISK, AS_JSON].map((ours) => ({ ours, theirs: LIMIT, goal: 1 })),
  },
  {
    name: 'arrivals',
    title: 'One attempt, from request to verdict, median, in milliseconds',
    lowerIsBetter: true,
    contenders: figuresOf(arrivalCosts, { [MONTH]: ({ month }) => month, [MINUTE]: ({ minute }) => minute }),
    comparisons: [{ ours: MONTH, theirs: MINUTE, goal: 1.5 }],
  },
  {
    name: 'monitors',
    title: 'Monitors at 30 s on three networks',
    lowerIsBetter: true,
    contenders: { ...atScale(10_000), ...atScale(1000) },
    comparisons: SCALE_FIGURES.map(([name, , goal]) => ({ ours: `10000: ${name}`, theirs: `1000: ${name}`, goal })),
  },
];
