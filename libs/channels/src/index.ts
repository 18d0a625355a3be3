export { hasMailProvider, mailFaults, mailProvider } from './email/email';
export * from './send';
export type { Lookup, Outgoing } from './sender';
