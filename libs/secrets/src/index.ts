export * from './moving';
export * from './references';
export * from './secret-store';
