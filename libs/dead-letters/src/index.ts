import type { StreamKind } from '#libs/contracts';
import { deadLetterStream } from './dead-letter';

export * from './dead-letter';

export const DEAD_LETTER_STREAMS: StreamKind<unknown>[] = [deadLetterStream];
