import type { StreamKind } from '#libs/contracts';

export const MONITOR_STREAMS: StreamKind<unknown>[] = [];
