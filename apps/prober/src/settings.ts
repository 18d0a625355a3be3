import { Refusal } from '#libs/contracts';
import { choiceVariable, requiredVariable, wholeNumberVariable } from '#libs/platform';
import { SYSTEM_NETWORK, credentialsIn, type Vantage } from '#libs/probes';

const DAY_MS = 86_400_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface WatchSettings {
  webhook: URL | undefined;
  slack: URL | undefined;
  afterMs: number;
  repeatMs: number;
}

export interface Settings {
  id: string;
  key: string;
  label: string | undefined;
  origin: string;
  pollMs: number;
  concurrency: number;
  vantage: Vantage;
  watch: WatchSettings;
}

/** The message does not repeat the value, which may be a secret. */
function urlVariable(name: string): URL | undefined {
  const text = process.env[name]?.trim();
  if (!text) return undefined;
  const url = URL.parse(text);
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname))) return url;
  throw new Refusal('invalid', `Set ${name} to a URL that starts with https://, or with http:// for loopback only.`);
}

function controlOrigin(): string {
  const url = urlVariable('MIDWATCH_CONTROL_ORIGIN');
  if (url && url.href === `${url.origin}/`) return url.origin;
  throw new Refusal(
    'invalid',
    'Set MIDWATCH_CONTROL_ORIGIN to the origin of your Midwatch, with no path, as in https://midwatch.example.org.',
  );
}

export function readSettings(): Settings {
  const allowPrivate = choiceVariable('MIDWATCH_ALLOW_PRIVATE', '0', ['0', '1', 'false', 'true']);
  return {
    id: requiredVariable('MIDWATCH_PROBER_ID', 'the id that `midwatch probers add` printed').trim(),
    key: requiredVariable('MIDWATCH_PROBER_KEY', 'the key that `midwatch probers add` printed').trim(),
    label: process.env.MIDWATCH_NETWORK_LABEL?.trim() || undefined,
    origin: controlOrigin(),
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
