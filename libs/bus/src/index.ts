export * from './broker';
export * from './event-consumer';
export * from './feed';
export * from './queues';
export * from './transport';
export * from './work-consumer';
export * from './messaging';
