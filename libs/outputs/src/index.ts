import type { StreamKind } from '#libs/contracts';
import { outputKeyStream, outputStream } from './output';

export { resumeOutput } from './apply';
export * from './delivery';
export * from './output';
export * from './review';
export * from './stage';
export * from './summary';

export const OUTPUT_STREAMS: StreamKind<unknown>[] = [outputStream, outputKeyStream];
