import { IDLE_MEASURE } from './footprint/idle';
import { STATUS_MEASURE } from './footprint/status';
import { FEED_MEASURE } from './growth/feed';
import { SLOTS_MEASURE } from './growth/slots';
import { APPENDS_MEASURE } from './log/appends';
import { HISTORY_MEASURE } from './log/history';
import { REPLAY_MEASURE } from './log/replay';
import type { Measure } from './measure';
import { METER_MEASURE } from './meter';
import { MONITOR_MEASURES } from './monitors';
import { peer } from './peers/peer';
import { PROBE_MEASURES } from './probes';
import { STORM_MEASURE } from './storm';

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
      { ours: ALLOW, theirs: DBOS, goal: 15, label: 'No-op runs, against DBOS' },
      { ours: ALLOW, theirs: GRAPHILE, goal: 3, label: 'No-op runs, against Graphile Worker' },
      { ours: QUEUE, theirs: DBOS, goal: 15, label: 'No-op runs in order, against DBOS' },
      { ours: QUEUE, theirs: GRAPHILE, goal: 3, label: 'No-op runs in order, against Graphile Worker' },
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
      { ours: TO_START, theirs: GRAPHILE_TO_START, goal: 1.5, label: 'Trigger to start, against Graphile Worker' },
      { ours: TO_PAGE, theirs: TO_START, goal: 5, label: 'Error to page, against trigger to start' },
    ],
  },
  {
    name: 'commands',
    title: 'Command runs a second (`true`)',
    contenders: {
      Midwatch: (midwatch) => midwatch.runsPerSecond('command', 1500),
      'bare spawn': peer('bareSpawn', 1500),
    },
    comparisons: [{ ours: 'Midwatch', theirs: 'bare spawn', goal: 0.7, label: 'Command runs, against a bare spawn' }],
  },
  METER_MEASURE,
  STATUS_MEASURE,
  IDLE_MEASURE,
  STORM_MEASURE,
  APPENDS_MEASURE,
  REPLAY_MEASURE,
  ...PROBE_MEASURES,
  ...MONITOR_MEASURES,
  SLOTS_MEASURE,
  FEED_MEASURE,
  HISTORY_MEASURE,
];
