import type { StreamKind } from '#libs/contracts';

export const TRIGGER_STREAMS: StreamKind<unknown>[] = [];
