export * from './environment';
export * from './logger';
export * from './loops';
export * from './once';
export * from './trace';
export * from './version';
export * from './wakeup';
export * from './unique-id';
