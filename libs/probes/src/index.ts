export { credentialsIn, type Credentials } from './credentials';
export { canaryUrl, checkKeys } from './folders';
export { SYSTEM_NETWORK, type Network } from './network';
export { runCheck, type Outcome } from './run-check';
export type { Vantage } from './trial';
