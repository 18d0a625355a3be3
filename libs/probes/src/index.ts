export { credentialsIn } from './credentials';
export { canaryUrl, checkKeys } from './folders';
export { SYSTEM_NETWORK } from './network';
export { runCheck } from './run-check';
export type { Vantage } from './trial';
