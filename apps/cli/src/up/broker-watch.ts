import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '#libs/client';

const LOOK_MS = 5000;
/** The relay repeats its last failure until it has worked for a while. */
const RECOVERY_MS = 30_000;
/** What the relay says, after three tries, of a broker that connects and does not serve. One that starts does neither. */
const STUCK = /^(TIMEOUT|503)$|not enabled/;

/**
 * Calls `onStuck` when the broker is up and its streams are not. A full disk leaves nats-server so for good: 2.9.10
 * stops answering, and says nothing.
 */
export async function watchBroker(url: string, stopping: AbortSignal, onStuck: () => void): Promise<void> {
  const client = new Client({ url, token: '' });
  let pauseMs = LOOK_MS;
  while (await delay(pauseMs, true, { signal: stopping, ref: false }).catch(() => false)) {
    const health = await client.health().catch(() => undefined);
    const isStuck = STUCK.test(health?.checks['relay of events'] ?? '') && !stopping.aborted;
    if (isStuck) onStuck();
    pauseMs = isStuck ? RECOVERY_MS : LOOK_MS;
  }
}
