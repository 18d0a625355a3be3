import type { StreamKind } from '#libs/contracts';
import { deadQueueStream } from './alarm';
import { deadContentStream, deadLetterStream } from './dead-letter';

export * from './alarm';
export * from './dead-letter';
export * from './drain';
export * from './set-aside';

export const DEAD_LETTER_STREAMS: StreamKind<unknown>[] = [deadLetterStream, deadContentStream, deadQueueStream];
