import type { StreamKind } from '#libs/contracts';

export const COLLECTION_STREAMS: StreamKind<unknown>[] = [];
