import type { StreamKind } from '#libs/contracts';
import { outputKeyStream, outputStream } from './output';
import { ratingStream } from './rating';

export { envelopeOf, namesOf, resumeOutput } from './apply';
export * from './delivery';
export * from './output';
export * from './rating';
export * from './review';
export * from './stage';
export * from './summary';

export const OUTPUT_STREAMS: StreamKind<unknown>[] = [outputStream, outputKeyStream, ratingStream];
