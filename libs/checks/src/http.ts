import { request as http, type OutgoingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import { callTimeoutMs, within } from './deadline';

const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

interface Answer {
  status: number;
  redirected: boolean;
}

/** The status that an address ends at. No body is read, and no credential follows a redirect. */
export function statusOf(method: 'GET' | 'HEAD', address: string, token?: string): Promise<Answer> {
  return within(callTimeoutMs(), async (signal) => {
    let url = parse(address);
    let headers: OutgoingHttpHeaders = token === undefined ? {} : { authorization: `Bearer ${token.trim()}` };
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const { status, location } = await ask(method, url, headers, signal);
      if (!REDIRECTS.includes(status) || location === undefined) return { status, redirected: hops > 0 };
      url = parse(location, url);
      url.username = url.password = '';
      headers = {};
    }
    throw new Error(`more than ${MOST_REDIRECTS} redirects`);
  });
}

export function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

export function describeAnswer({ status, redirected }: Answer): string {
  return `HTTP ${status}${redirected ? ' after a redirect, which no credential follows' : ''}`;
}

function parse(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Error(`${base ? 'a redirect to ' : ''}an address that is not an http or https URL`);
}

export function ask(
  method: string,
  url: URL,
  headers: OutgoingHttpHeaders,
  signal: AbortSignal,
): Promise<{ status: number; location?: string }> {
  return new Promise((resolve, reject) => {
    const options = { method, headers: { 'user-agent': 'midwatch', ...headers }, agent: false, signal };
    (url.protocol === 'https:' ? https : http)(url, options, (response) => {
      resolve({ status: response.statusCode ?? 0, location: response.headers.location });
      response.destroy();
    })
      .on('error', reject)
      .on('close', () => reject(new Error('the connection closed with no answer')))
      .end();
  });
}
