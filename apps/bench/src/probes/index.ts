import type { Measure } from '../measure';
import { blackboxChecksPerSecond } from './blackbox';
import { proberChecksPerSecond } from './prober';

const PROBER = 'Midwatch, one prober';
const BLACKBOX = 'Prometheus blackbox exporter';

export const PROBE_MEASURES: Measure[] = [
  {
    name: 'checks',
    title: 'HTTP checks a second',
    contenders: { [PROBER]: () => proberChecksPerSecond(24_000), [BLACKBOX]: () => blackboxChecksPerSecond(8000) },
    comparisons: [{ ours: PROBER, theirs: BLACKBOX, goal: 2, label: 'HTTP checks, against the blackbox exporter' }],
  },
];
