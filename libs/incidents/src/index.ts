import type { StreamKind } from '#libs/contracts';
import { batchStream, laneStream } from './batch';
import { silenceStream } from './holds';
import { incidentStream } from './incident';
import { noticeStream } from './notice';
import { troubleStream } from './trouble';

export * from './ack-link';
export * from './announce';
export { batchStream, sendBatch } from './batch';
export * from './by-hand';
export { CAUSES, type Cause } from './causes';
export * from './delivery';
export * from './entries';
export { silenceRunner, silenceStream } from './holds';
export { incidentStream, isIncidentId, readIncident, type IncidentState } from './incident';
export * from './judge';
export * from './notice';
export * from './remarks';
export * from './routing';
export * from './why';

export const INCIDENT_STREAMS: StreamKind<unknown>[] = [
  troubleStream,
  incidentStream,
  silenceStream,
  noticeStream,
  laneStream,
  batchStream,
];
