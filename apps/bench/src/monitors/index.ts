import { figuresOf, tenfold, type GrowthFigure, type Measure } from '../measure';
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

const SCALE_FIGURES: GrowthFigure<Scale>[] = [
  ['% of due attempts stored', (scale) => scale.storedPercent],
  ['slot to log, median ms', (scale) => scale.delayMedian, 1.5],
  ['slot to log, longest ms', (scale) => scale.delayMost],
  ["services' % of a core for each 1,000", (scale, count) => (scale.servicesCpuPercent * 1000) / count, 1.5],
  ["services' peak MB", (scale) => scale.servicesPeakMb, 1.5],
  ["a prober's peak MB", (scale) => scale.proberPeakMb, 1.5],
  ['list, ms', (scale) => scale.listMs, 1.5],
  ['grid, ms', (scale) => scale.gridMs],
];

export const MONITOR_MEASURES: Measure[] = [
  {
    name: 'attempts',
    title: 'Probe attempts stored a second',
    contenders: {
      [THREE]: async () => (await storeAttempts(3)).perSecond,
      [ONE]: async () => (await storeAttempts(1)).perSecond,
      [INSERT]: (midwatch) => midwatch.withDatabase((url) => plainInsert(url, 100_000)),
    },
    comparisons: [
      { ours: THREE, theirs: INSERT, goal: 0.4, label: 'Probe attempts stored, against a plain INSERT' },
      { ours: ONE, theirs: INSERT, goal: 0.4 },
    ],
  },
  {
    name: 'attempt-bytes',
    isLong: true,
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
    isLong: true,
    title: 'One attempt, from request to verdict, median, in milliseconds',
    lowerIsBetter: true,
    contenders: figuresOf(arrivalCosts, { [MONTH]: ({ month }) => month, [MINUTE]: ({ minute }) => minute }),
    comparisons: [{ ours: MONTH, theirs: MINUTE, goal: 1.5 }],
  },
  {
    name: 'monitors',
    title: 'Monitors at 30 s on three networks',
    isLong: true,
    ...tenfold(1000, (count) => holdMonitors(count, 3), SCALE_FIGURES),
  },
];
