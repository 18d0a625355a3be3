export { startProvider, type TestProvider } from './provider';
export type { ProviderCall, Script } from './script';
