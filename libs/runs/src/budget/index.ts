export type { OfAttempt } from './account';
export * from './budgets';
export * from './charge';
export * from './report';
export * from './reserve';
export * from './settle';
export * from './spend';
export * from './tab';
export * from './warnings';
