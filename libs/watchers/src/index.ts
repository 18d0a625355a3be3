import type { StreamKind } from '#libs/contracts';
import { missedStream } from './stale-prober';

export { isInContact, watchProber } from './stale-prober';

export const WATCHER_STREAMS: StreamKind<unknown>[] = [missedStream];
