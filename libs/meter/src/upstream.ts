import { PROVIDER_VARIABLES, type Provider } from '#libs/contracts';

const OWN_SERVERS: Record<Provider, string> = {
  anthropic: 'https://api.anthropic.com',
  openai: 'https://api.openai.com/v1',
};

/** Where a provider's calls go. */
export interface Upstream {
  url: URL;
  /** What stands for `/v1` in a path. */
  root: string;
  key: string | undefined;
  /** A compatible server may want no key. */
  needsKey: boolean;
}

/** `baseUrl` is as the provider's SDK takes it, though Anthropic's may end in `/v1` too. */
export function upstreamOf(provider: Provider, baseUrl: string | undefined, key: string | undefined): Upstream {
  const text = baseUrl?.trim() || OWN_SERVERS[provider];
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    const variable = PROVIDER_VARIABLES[provider].baseUrl;
    throw new Error(`The base URL for ${provider} is not an http or https URL. Correct base_url or ${variable}.`);
  }
  const url = new URL(text);
  const path = url.pathname.replace(/\/+$/, '');
  const root = provider === 'anthropic' && !path.endsWith('/v1') ? `${path}/v1` : path;
  return { url, root, key: key?.trim() || undefined, needsKey: url.origin === new URL(OWN_SERVERS[provider]).origin };
}

export function keyMissing(provider: Provider): string {
  const { key } = PROVIDER_VARIABLES[provider];
  return `${key} has no value. Run \`midwatch secrets set ${key}\`, or add it to the runner's env_file.`;
}
