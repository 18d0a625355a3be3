export * from './announce';
export * from './dead-letter';
export * from './delivery';
export * from './incident';
export * from './judge';
export * from './notice';
