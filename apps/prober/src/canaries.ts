import { setTimeout as delay } from 'node:timers/promises';
import { runCheck, type Vantage } from '#libs/probes';

/** A canary is someone else's page. However many targets fail, it is fetched no more often than this. */
const SPACING_MS = 250;

interface Canary {
  notBefore: number;
  /** The fetch that has yet to start. */
  next?: Promise<boolean>;
}

export class Canaries {
  private readonly canaries = new Map<string, Canary>();

  constructor(private readonly vantage: Vantage) {}

  /** Only a fetch that starts after the call answers it: an earlier one may predate the loss of the network. */
  passes(url: string, timeoutMs: number): Promise<boolean> {
    const key = `${timeoutMs} ${url}`;
    const canary = this.canaries.get(key) ?? { notBefore: 0 };
    this.canaries.set(key, canary);
    return (canary.next ??= this.fetch(canary, url, timeoutMs));
  }

  private async fetch(canary: Canary, url: string, timeoutMs: number): Promise<boolean> {
    await delay(Math.max(1, canary.notBefore - performance.now()));
    canary.next = undefined;
    canary.notBefore = performance.now() + SPACING_MS;
    return (await runCheck({ http: { url } }, timeoutMs, this.vantage)).passed;
  }
}
