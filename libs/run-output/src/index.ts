export * from './output-reader';
export * from './output-writer';
