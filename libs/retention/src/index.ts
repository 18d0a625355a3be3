export * from './findings';
export * from './space';
export * from './sweep';
