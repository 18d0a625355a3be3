export * from './failure';
export * from './folders';
export * from './job';
export * from './stage';
