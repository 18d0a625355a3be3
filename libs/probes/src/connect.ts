import { isIP, type Socket } from 'node:net';
import { PROBE_LIMITS, messageOf } from '#libs/contracts';
import { objectionTo } from './addresses';
import type { Trial } from './trial';

const REASONS: Record<string, string> = {
  ENOTFOUND: 'no such name',
  ENODATA: 'no such record',
  EAI_AGAIN: 'the resolver did not answer',
  ETIMEOUT: 'the resolver did not answer',
  ESERVFAIL: 'the resolver failed',
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  EHOSTUNREACH: 'no route to the host',
  ENETUNREACH: 'the network is unreachable',
};

export function reasonOf(error: unknown): string {
  const { code = '', reason } = error as { code?: string; reason?: string };
  return REASONS[code] ? `${REASONS[code]} (${code})` : (reason ?? messageOf(error));
}

export function withoutBrackets(host: string): string {
  return host.startsWith('[') ? host.slice(1, -1) : host;
}

/** Resolves a host once, and connects only to those of its addresses that the guard allows. */
export async function connectTo(trial: Trial, host: string, port: number): Promise<Socket> {
  const found = isIP(host) ? [host] : await resolve(trial, host);
  const { allowPrivate } = trial.vantage;
  const allowed = found.filter((address) => !objectionTo(address, allowPrivate)).slice(0, PROBE_LIMITS.addresses);
  if (allowed.length === 0) throw new Error(found[0] ? objectionTo(found[0], allowPrivate) : `${host} has no address`);

  let firstFailure: Error | undefined;
  for (const [index, address] of allowed.entries()) {
    trial.begin(`connecting to ${address} port ${port}`);
    try {
      return await open(trial, address, port, allowed.length - index);
    } catch (error) {
      firstFailure ??= new Error(`could not connect to ${address} port ${port}: ${reasonOf(error)}`);
    } finally {
      trial.record('connect_ms');
    }
  }
  throw firstFailure as Error;
}

async function resolve(trial: Trial, name: string): Promise<string[]> {
  trial.begin(`resolving ${name}`);
  try {
    return await trial.vantage.network.resolve(name);
  } catch (cause) {
    throw new Error(`could not resolve ${name}: ${reasonOf(cause)}`, { cause });
  } finally {
    trial.record('dns_ms');
  }
}

function open(trial: Trial, address: string, port: number, addressesLeft: number): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = trial.vantage.network.connect(address, port);
    // An address that never answers leaves the others their share of the time.
    const share = (trial.timeoutMs - trial.elapsedMs) / addressesLeft;
    const timer = addressesLeft > 1 ? setTimeout(() => socket.destroy(new Error('no answer')), share) : undefined;
    trial.atEnd(() => {
      clearTimeout(timer);
      socket.destroy();
    });
    socket.on('error', reject).on('connect', () => {
      clearTimeout(timer);
      resolve(socket);
    });
  });
}
