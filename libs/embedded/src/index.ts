// Every CLI command loads this file, so whatever starts or inspects a server is loaded on demand.
import type { Finding } from '#libs/contracts';

export type { Child } from './child';
export type { ClaimedFolder } from './claimed-folder';
export type { Context } from './context';
export { dataFolder, DEFAULT_PORT, readInstallation, readStored, type LocalInstallation } from './installation';
export type { NatsServer } from './nats';
export type { Launch, Server } from './server';

export type Embedded = typeof import('./embedded');

/** Loads what runs an installation: its folder's lock, its servers and their processes. */
export function loadEmbedded(): Promise<Embedded> {
  return import('./embedded');
}

/** What `doctor` says about a data folder and its servers. It changes and fetches nothing. */
export async function inspectInstallation(dir: string): Promise<Finding[]> {
  return (await import('./inspect')).inspect(dir);
}
