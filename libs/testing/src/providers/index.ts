export { startProvider, type TestProvider } from './provider';
export type { BilledTokens, ProviderCall, Script, Turn } from './script';
