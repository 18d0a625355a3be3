import type { StreamKind } from '#libs/contracts';

export const WATCHER_STREAMS: StreamKind<unknown>[] = [];
