export * from './append-output';
export * from './output-reader';
export * from './output-writer';
