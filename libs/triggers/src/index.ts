import type { StreamKind } from '#libs/contracts';
import { lineageStream } from './depth';
import { entryStream } from './entry';
import { listenerStream } from './listener';
import { publishedStream } from './publish';

export * from './entry';
export * from './listener';
export * from './listeners';
export * from './match';
export * from './publish';

export const TRIGGER_STREAMS: StreamKind<unknown>[] = [listenerStream, entryStream, lineageStream, publishedStream];
