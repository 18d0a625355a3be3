import type { StreamKind } from '#libs/contracts';
import { batchStream, laneStream } from './batch';
import { channelStream } from './channel-health';
import { silenceStream } from './holds';
import { incidentStream } from './incident';
import { remarkedStream } from './monitor-states';
import { noticeStream } from './notice';
import { troubleStream } from './trouble';

export * from './ack-link';
export * from './announce';
export { batchStream, sendBatch } from './batch';
export * from './by-hand';
export { CAUSES, type Cause } from './causes';
export { failingChannelWarnings, observeChannel } from './channel-health';
export * from './delivery';
export { MOST_AFFECTED } from './muting';
export * from './entries';
export * from './handling';
export { silenceMonitor, silenceRunner, silenceStream } from './holds';
export { incidentStream, readIncident, type IncidentState } from './incident';
export * from './judge';
export * from './monitor-states';
export * from './notice';
export { capture, queueNotice } from './queue';
export * from './reconsider';
export * from './rechecks';
export { onCall } from './rotation';
export { liveIncidents, troubleStream } from './trouble';
export { labelled } from './wording';
export * from './remarks';
export * from './routing';
export * from './why';

export const INCIDENT_STREAMS: StreamKind<unknown>[] = [
  troubleStream,
  incidentStream,
  silenceStream,
  remarkedStream,
  noticeStream,
  laneStream,
  batchStream,
  channelStream,
];
