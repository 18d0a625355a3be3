import type { StreamKind } from '#libs/contracts';
import { confirmedMailStream } from './confirmed-mail';
import { periodStream } from './period';

export { allHealthyText, type Vitals } from './all-healthy';
export * from './confirmed-mail';
export * from './period';
export * from './wording';

export const REVIEW_STREAMS: StreamKind<unknown>[] = [periodStream, confirmedMailStream];
