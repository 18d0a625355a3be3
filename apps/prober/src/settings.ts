import { networkInterfaces } from 'node:os';
import { LOCAL_PROBER, Refusal } from '#libs/contracts';
import { choiceVariable, requiredVariable, wholeNumberVariable } from '#libs/platform';
import { SYSTEM_NETWORK, credentialsIn, type Vantage } from '#libs/probes';

const DAY_MS = 86_400_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

interface WatchSettings {
  webhook: URL | undefined;
  slack: URL | undefined;
  afterMs: number;
  repeatMs: number;
}

export interface Settings {
  id: string;
  key: string;
  label: string | undefined;
  /** With a path, if a proxy serves Midwatch under one. */
  origin: string;
  pollMs: number;
  concurrency: number;
  vantage: Vantage;
  watch: WatchSettings;
}

/** The message does not repeat the value, which may be a secret. */
function urlVariable(name: string, nearby: string[] = []): URL | undefined {
  const text = process.env[name]?.trim();
  if (!text) return undefined;
  const url = URL.parse(text);
  if (url?.protocol === 'https:') return url;
  if (url?.protocol === 'http:' && (LOOPBACK.test(url.hostname) || nearby.includes(url.hostname))) return url;
  throw new Refusal('invalid', `Set ${name} to a URL that starts with https://, or with http:// for loopback only.`);
}

function ownAddresses(): string[] {
  const addresses = Object.values(networkInterfaces()).flatMap((found) => found ?? []);
  return addresses.map(({ address, family }) => (family === 'IPv6' ? `[${address}]` : address));
}

function controlOrigin(id: string): string {
  // `up --host` may listen on one address alone. What its own prober sends there never leaves the machine.
  const url = urlVariable('MIDWATCH_CONTROL_ORIGIN', id === LOCAL_PROBER ? ownAddresses() : []);
  if (url && url.href === url.origin + url.pathname) return url.href.replace(/\/$/, '');
  throw new Refusal(
    'invalid',
    'Set MIDWATCH_CONTROL_ORIGIN to the address of your Midwatch, as in https://midwatch.example.org.',
  );
}

export function readSettings(): Settings {
  const id = requiredVariable('MIDWATCH_PROBER_ID', 'the id that `midwatch probers add` printed').trim();
  const allowPrivate = choiceVariable('MIDWATCH_ALLOW_PRIVATE', '0', ['0', '1', 'false', 'true']);
  return {
    id,
    key: requiredVariable('MIDWATCH_PROBER_KEY', 'the key that `midwatch probers add` printed').trim(),
    label: process.env.MIDWATCH_NETWORK_LABEL?.trim() || undefined,
    origin: controlOrigin(id),
    pollMs: wholeNumberVariable('MIDWATCH_POLL_MS', 10_000, 10, DAY_MS),
    concurrency: wholeNumberVariable('MIDWATCH_PROBER_CONCURRENCY', 1000, 1, 50_000),
    vantage: {
      network: SYSTEM_NETWORK,
      allowPrivate: allowPrivate === '1' || allowPrivate === 'true',
      credentials: credentialsIn(process.env),
    },
    watch: {
      webhook: urlVariable('MIDWATCH_WATCH_WEBHOOK_URL'),
      slack: urlVariable('MIDWATCH_WATCH_SLACK_URL'),
      afterMs: wholeNumberVariable('MIDWATCH_WATCH_AFTER_MS', 180_000, 1, 7 * DAY_MS),
      repeatMs: wholeNumberVariable('MIDWATCH_WATCH_REPEAT_MS', 3_600_000, 1, 7 * DAY_MS),
    },
  };
}
