import type { Measure } from '../measures';
import { blackboxChecksPerSecond } from './blackbox';
import { proberChecksPerSecond, proberMegabytes } from './prober';

const PROBER = 'Midwatch, one prober';
const BLACKBOX = 'Prometheus blackbox exporter';
const TEN_TIMES = 'Midwatch, 10,000 monitors at 30 s';
const USUAL = 'Midwatch, 1,000 monitors at 30 s';

export const PROBE_MEASURES: Measure[] = [
  {
    name: 'checks',
    title: 'HTTP checks a second',
    contenders: { [PROBER]: () => proberChecksPerSecond(24_000), [BLACKBOX]: () => blackboxChecksPerSecond(8000) },
    comparisons: [{ ours: PROBER, theirs: BLACKBOX, goal: 2 }],
  },
  {
    name: 'prober-memory',
    title: "A prober's peak resident memory, in MB",
    lowerIsBetter: true,
    contenders: { [TEN_TIMES]: () => proberMegabytes(10_000), [USUAL]: () => proberMegabytes(1000) },
    comparisons: [{ ours: TEN_TIMES, theirs: USUAL, goal: 1.5 }],
  },
];
