export * from './health';
export * from './host';
export * from './installation';
export * from './metrics';
export * from './service';
export * from './statuses';
export * from './stream-kinds';
