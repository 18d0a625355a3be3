export type { Books } from './books';
export { hasKnownPrice, loadPrices } from './prices';
export { MeterServer } from './server';
export { Session, type MeteredUsage, type SessionOptions } from './session';
export { upstreamOf, type Upstream } from './upstream';
