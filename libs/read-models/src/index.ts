export * from './project';
export * from './queries';
export * from './replay/replay';
export * from './review';
