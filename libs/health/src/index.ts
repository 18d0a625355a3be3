import type { StreamKind } from '#libs/contracts';
import { healthStream } from './health';
import { checkRequestStream } from './request';
import { rosterStream } from './roster';

export * from './credentials';
export * from './health';
export * from './liveness';
export * from './productivity';
export * from './reconcile';
export * from './request';
export * from './roster';

export const HEALTH_STREAMS: StreamKind<unknown>[] = [healthStream, checkRequestStream, rosterStream];
