import type { StreamKind } from '#libs/contracts';

export const HEALTH_STREAMS: StreamKind<unknown>[] = [];
