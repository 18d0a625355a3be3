import { APPENDS_MEASURE } from './log/appends';
import { HISTORY_MEASURE } from './log/history';
import { REPLAY_MEASURE } from './log/replay';
import { meterMeasure } from './meter';
import type { Midwatch } from './midwatch';
import { MONITOR_MEASURES } from './monitors';
import { peer } from './peers/peer';
import { PROBE_MEASURES } from './probes';
import { STORM_MEASURE } from './storm';

export interface Comparison {
  ours: string;
  theirs: string;
  /** The ratio to reach. Absent: it is only reported. */
  goal?: number;
}

export interface Measure {
  name: string;
  title: string;
  lowerIsBetter?: boolean;
  /** Each gives one round's figure. */
  contenders: Record<string, (midwatch: Midwatch) => Promise<number>>;
  comparisons: Comparison[];
}

const ALLOW = 'Midwatch, overlap: allow';
const QUEUE = 'Midwatch, overlap: queue';
const DBOS = 'DBOS, a workflow of one step';
const DBOS_EMPTY = 'DBOS, a workflow with no step';
const GRAPHILE = 'Graphile Worker, 24 concurrent';
const GRAPHILE_BATCHED = 'Graphile Worker, localQueue 500';
const GRAPHILE_QUEUES = 'Graphile Worker, 100 named queues';
const TO_START = 'Midwatch, trigger to start';
const TO_PAGE = 'Midwatch, state error to page';
const GRAPHILE_TO_START = 'Graphile Worker, trigger to start';
const PG_BOSS = 'pg-boss, batched';

export const MEASURES: Measure[] = [
  {
    name: 'runs',
    title: 'Durable no-op runs a second',
    contenders: {
      [ALLOW]: (midwatch) => midwatch.runsPerSecond('allow', 30_000),
      [QUEUE]: (midwatch) => midwatch.runsPerSecond('queue', 30_000),
      [DBOS]: peer('dbos', 1500),
      [DBOS_EMPTY]: peer('dbosEmpty', 2000),
      [GRAPHILE]: peer('graphile', 10_000),
      [GRAPHILE_QUEUES]: peer('graphileQueues', 3000),
      [GRAPHILE_BATCHED]: peer('graphileBatched', 20_000),
      [PG_BOSS]: peer('pgBoss', 20_000),
    },
    comparisons: [
      ...[ALLOW, QUEUE].flatMap((ours) => [
        { ours, theirs: DBOS, goal: 15 },
        { ours, theirs: GRAPHILE, goal: 3 },
      ]),
      { ours: QUEUE, theirs: GRAPHILE_QUEUES },
      { ours: ALLOW, theirs: DBOS_EMPTY },
      { ours: ALLOW, theirs: GRAPHILE_BATCHED },
      { ours: ALLOW, theirs: PG_BOSS },
    ],
  },
  {
    name: 'latency',
    title: 'Delays when idle, median, in milliseconds',
    lowerIsBetter: true,
    contenders: {
      [TO_START]: (midwatch) => midwatch.triggerToStart(150),
      [GRAPHILE_TO_START]: peer('graphileLatency', 150),
      [TO_PAGE]: (midwatch) => midwatch.errorToPage(25),
    },
    comparisons: [
      { ours: TO_START, theirs: GRAPHILE_TO_START, goal: 1.5 },
      { ours: TO_PAGE, theirs: TO_START, goal: 5 },
    ],
  },
  {
    name: 'commands',
    title: 'Command runs a second (`true`)',
    contenders: {
      Midwatch: (midwatch) => midwatch.runsPerSecond('command', 1500),
      'bare spawn': peer('bareSpawn', 1500),
    },
    comparisons: [{ ours: 'Midwatch', theirs: 'bare spawn', goal: 0.7 }],
  },
  meterMeasure((midwatch) => midwatch.up.client),
  STORM_MEASURE,
  APPENDS_MEASURE,
  REPLAY_MEASURE,
  HISTORY_MEASURE,
  ...PROBE_MEASURES,
  ...MONITOR_MEASURES,
];
