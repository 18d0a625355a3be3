import { lookup, Resolver } from 'node:dns/promises';
import { connect, type Socket } from 'node:net';

/** Every way in which a check reaches out. */
export interface Network {
  resolve(name: string): Promise<string[]>;
  connect(address: string, port: number): Socket;
  /** Without a server, it asks those of the system. */
  dnsClient(server: string | undefined, timeoutMs: number): Pick<Resolver, 'resolve' | 'cancel'>;
}

/** A lookup holds a thread and cannot be cancelled, so checks of a name that hangs share one. */
const lookups = new Map<string, Promise<string[]>>();

export const SYSTEM_NETWORK: Network = {
  resolve(name) {
    let addresses = lookups.get(name);
    if (!addresses) {
      addresses = lookup(name, { all: true, order: 'ipv4first' })
        .then((found) => found.map(({ address }) => address))
        .finally(() => lookups.delete(name));
      lookups.set(name, addresses);
    }
    return addresses;
  },
  connect: (address, port) => connect({ host: address, port }),
  dnsClient(server, timeoutMs) {
    const resolver = new Resolver({ timeout: Math.ceil(timeoutMs / 3), tries: 3 });
    if (server !== undefined) resolver.setServers([server]);
    return resolver;
  },
};
