export type { Books } from './books';
export { loadPrices } from './prices';
export { MeterServer } from './server';
export { Session, type MeteredUsage } from './session';
export { upstreamOf } from './upstream';
