import type { StreamKind } from '#libs/contracts';
import { createdStream } from './create';
import { downtimeStream } from './downtime';
import { watchStream } from './watch';

export * from './addresses';
export * from './create';
export * from './deadlines';
export * from './downtime';
export * from './ping';
export * from './protocol';
export * from './watch';

export const PING_STREAMS: StreamKind<unknown>[] = [watchStream, downtimeStream, createdStream];
