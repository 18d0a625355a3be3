import type { StreamKind } from '#libs/contracts';
import { diskStream } from './disk';
import { expiryStream } from './expiry';
import { sizesStream } from './growth';

export * from './disk';
export * from './expiry';
export * from './growth';
export * from './wording';

export const STORAGE_STREAMS: StreamKind<unknown>[] = [sizesStream, diskStream, expiryStream];
