import { within } from './deadline';
import { ask, isSuccess } from './http';
import { HEARTBEAT_TIMEOUT_MS } from './watchers';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** One empty GET, which follows no redirect. It gives why that was not acknowledged, in words that never hold the URL. */
export async function sendHeartbeat(address: string): Promise<string | undefined> {
  const url = URL.parse(address);
  if (!url || !(url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK.test(url.hostname)))) {
    return 'MIDWATCH_HEARTBEAT_URL is not an https URL. Only a loopback address may use http';
  }
  try {
    const { status } = await within(HEARTBEAT_TIMEOUT_MS, (signal) => ask('GET', url, {}, signal));
    if (isSuccess({ status, redirected: false })) return undefined;
    return `HTTP ${status}${status >= 300 && status < 400 ? ', a redirect. Set MIDWATCH_HEARTBEAT_URL to where it leads' : ''}`;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? 'no answer';
  }
}
