import type { StreamKind } from '#libs/contracts';

export const REVIEW_STREAMS: StreamKind<unknown>[] = [];
