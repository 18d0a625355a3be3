import { AGENT_LIMITS, cut, type HttpHost } from '#libs/contracts';
import { Declined, rootCause, toolFailure } from '../failure';
import { fetchOrFail } from './fetch';
import { expandAll, objectOf, type Outside, type Tool } from './tool';

const READS = ['GET', 'HEAD'];
const REDIRECTS = [301, 302, 303, 307, 308];

interface Input {
  url: string;
  method?: string;
  body?: string;
  content_type?: string;
}

/** The entry that allows this request. It throws `Declined` if none does. */
export function listingFor(hosts: HttpHost[], url: URL | null, method: string): HttpHost {
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') throw new Declined('It is not an http or https URL.');
  if (url.username || url.password) throw new Declined('A URL may not hold a user or a password.');
  // Parsed under the same scheme, both sides have one spelling of case, address and default port.
  const entries = hosts.filter(({ host }) => URL.parse(`${url.protocol}//${host}`)?.host === url.host);
  const listed = hosts.map(({ host }) => host).join(', ');
  if (entries.length === 0)
    throw new Declined(`${cut(url.host, 300)} is not a listed host. The listed ones: ${listed}`);
  const entry = entries.find(({ methods = READS }) => methods.includes(method));
  if (!entry) throw new Declined(`${cut(method, 20)} is not a listed method for ${url.host}.`);
  const inTheClear = url.protocol === 'http:' && !/:\d+$/.test(entry.host);
  if (inTheClear && Object.keys(entry.headers ?? {}).length > 0)
    throw new Declined(`${url.host} is sent credentials, so it can only be reached over https.`);
  return entry;
}

export function httpTool(hosts: HttpHost[], outside: Outside): Tool<Input> {
  const headers = new Map(hosts.map((entry) => [entry, expandAll(entry.headers, outside)]));
  const listed = hosts.map(({ host, methods = READS }) => `${host} (${methods.join(', ')})`).join('; ');

  const send = (url: URL, entry: HttpHost, { method = 'GET', body, content_type }: Input): Promise<Response> => {
    const sent = new Headers({ 'user-agent': 'midwatch' });
    if (body !== undefined) sent.set('content-type', content_type ?? 'application/json');
    for (const [name, value] of Object.entries(headers.get(entry) ?? {})) sent.set(name, value);
    const signal = AbortSignal.any([outside.signal, AbortSignal.timeout(outside.patience.toolMs)]);
    return fetch(url, { method, body, headers: sent, redirect: 'manual', signal });
  };

  return {
    name: 'http_request',
    description: `Makes an HTTP request. Any credentials are added for you, and a status of 400 or more ends the run. Hosts: ${listed}`,
    schema: objectOf(
      {
        url: { type: 'string', maxLength: 8000 },
        method: { type: 'string', description: 'Default: GET.' },
        body: { type: 'string' },
        content_type: { type: 'string', pattern: '^[ -~]{0,200}$', description: 'Default: application/json.' },
      },
      ['url'],
    ),
    async run(input) {
      let method = input.method?.toUpperCase() || 'GET';
      let url = URL.parse(input.url);
      for (let hops = 0; hops <= AGENT_LIMITS.redirects; hops++) {
        const entry = explained(hops, () => listingFor(hosts, url, method));
        const to = url as URL;
        const request = { ...input, method, body: READS.includes(method) ? undefined : input.body };
        const label = `${method} ${to.origin}${cut(to.pathname, 200)}`;
        const credential = outside.credentialIn(Object.values(entry.headers ?? {}));
        const repeatable = method !== 'POST' && method !== 'PATCH';
        const response = await fetchOrFail(() => send(to, entry, request), { label, repeatable, credential }, outside);
        const { status } = response;
        const location = response.headers.get('location');
        if (!REDIRECTS.includes(status) || location === null) return describe(response, label);
        await response.body?.cancel();
        url = URL.parse(location, to.href);
        if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') method = 'GET';
      }
      throw new Declined(`It was redirected more than ${AGENT_LIMITS.redirects} times.`);
    },
  };
}

function explained(hops: number, find: () => HttpHost): HttpHost {
  try {
    return find();
  } catch (error) {
    throw new Declined(`${hops === 0 ? 'Nothing was sent' : 'Its redirect was not followed'}. ${rootCause(error)}`);
  }
}

async function describe({ status, headers, body }: Response, label: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      if ((bytes += chunk.length) >= AGENT_LIMITS.httpBytes) break;
    }
  } catch (error) {
    throw toolFailure(`${label} failed: ${rootCause(error)}`);
  }
  const shown = ['content-type', 'last-modified', 'link'].filter((name) => headers.has(name));
  const head = [`HTTP ${status}`, ...shown.map((name) => `${name}: ${headers.get(name)}`)].join('\n');
  return `${head}\n\n${Buffer.concat(chunks).toString()}`;
}
