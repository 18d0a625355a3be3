import type { StreamKind } from '#libs/contracts';
import { incidentStream } from './incident';
import { noticeStream } from './notice';

export * from './announce';
export * from './delivery';
export * from './incident';
export * from './judge';
export * from './notice';

export const INCIDENT_STREAMS: StreamKind<unknown>[] = [incidentStream, noticeStream];
