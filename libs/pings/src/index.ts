import type { StreamKind } from '#libs/contracts';

export const PING_STREAMS: StreamKind<unknown>[] = [];
