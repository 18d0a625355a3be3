import type { StreamKind } from '#libs/contracts';
import { deskStream } from './assignments';
import { monitorFileStream } from './file';
import { manualCheckStream } from './manual-check';
import { monitorStream } from './monitor';
import { proberStream } from './prober';

export * from './assignments';
export { parseAttempt } from './attempt';
export { attemptsByMonitor, attemptsIn, batchEvent } from './batch';
export { passTime } from './conclude';
export * from './file';
export * from './grid';
export * from './keys';
export * from './manual-check';
export { monitorStream, type MonitorStanding } from './monitor';
export * from './prober';
export * from './receive';
export * from './revisions';
export { millisOf } from './time';
export * from './warnings';
export { NO_EVIDENCE_YET } from './wording';

export const MONITOR_STREAMS: StreamKind<unknown>[] = [
  monitorStream,
  monitorFileStream,
  proberStream,
  deskStream,
  manualCheckStream,
];
