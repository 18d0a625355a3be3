export * from './erasure/erase';
export * from './export/export';
export * from './import/import';
export type { Operation } from './operation';
export { isArchived } from './selection';
