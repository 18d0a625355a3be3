export * from './limits';
export * from './pin';
export * from './skill';
