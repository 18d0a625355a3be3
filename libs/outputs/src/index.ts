import type { StreamKind } from '#libs/contracts';

export const OUTPUT_STREAMS: StreamKind<unknown>[] = [];
