export * from './limits';
export { chooseModels, providerOf } from './models';
export * from './pin';
export * from './skill';
