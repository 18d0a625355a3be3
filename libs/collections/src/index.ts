import type { StreamKind } from '#libs/contracts';
import { cursorStream, itemStream } from './streams';

export * from './commit-page';
export * from './streams';

export const COLLECTION_STREAMS: StreamKind<unknown>[] = [cursorStream, itemStream];
