import type { IncomingMessage } from 'node:http';
import { PROBE_LIMITS, type HttpCheck } from '#libs/contracts';
import { credentialFor } from '../credentials';
import { expectCertificateDays } from '../handshake';
import { unmet, type Trial } from '../trial';
import { exchange, readBody, type Hop } from './exchange';
import { expectBody, expectHead, looksAtBody } from './expectations';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export async function perform(trial: Trial, check: HttpCheck): Promise<void> {
  const { expect = {} } = check;
  const response = await follow(trial, check);
  trial.vagueReason = undefined;
  expectHead(trial, response, expect);
  expectCertificateDays(trial, expect.cert_days);
  const body = await readBody(trial, response, looksAtBody(expect));
  const seconds = Math.round(trial.elapsedMs) / 1000;
  if (looksAtBody(expect)) await expectBody(trial, body, expect);
  if (expect.max_latency !== undefined && seconds > expect.max_latency) {
    throw unmet(`a response within ${expect.max_latency}s`, `${seconds}s`);
  }
}

async function follow(trial: Trial, check: HttpCheck): Promise<IncomingMessage> {
  let hop = firstHop(trial, check);
  const { origin } = hop.url;
  for (let redirects = 0; ; redirects++) {
    const response = await exchange(trial, hop);
    const status = (trial.observed.status = response.statusCode as number);
    if (!REDIRECTS.has(status) || check.redirects === 'none' || check.expect?.status?.includes(status)) return response;
    const { location } = response.headers;
    if (location === undefined) return response;
    response.destroy();
    if (redirects === PROBE_LIMITS.redirects) throw unmet(`at most ${PROBE_LIMITS.redirects} redirects`, 'more');
    hop = nextHop(trial, hop, status, location);
    if (hop.url.origin === origin) continue;
    if (check.redirects === 'same_origin') throw unmet(`a redirect within ${origin}`, trial.shown(hop.url.origin));
    // Whatever went wrong there would be told with a host name that the target chose.
    if (trial.confidential)
      trial.vagueReason = 'failed after a redirect to another origin (details withheld, as a credential was sent)';
  }
}

function firstHop(trial: Trial, check: HttpCheck): Hop {
  const url = new URL(check.url);
  if (!isHttp(url)) throw new Error('the URL must start with http:// or https://');
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(check.headers ?? {})) headers[name.toLowerCase()] = value;
  if (check.credential !== undefined) {
    // Either would hand the credential to someone else: another site on the same server, or whoever reads the echo.
    if ('host' in headers || check.method?.toUpperCase() === 'TRACE') {
      throw new Error('a credential is not sent with a Host header or by TRACE');
    }
    const { header, value } = credentialFor(trial.vantage.credentials, check.credential, url.origin);
    headers[header] = value;
    trial.confidential = true;
  }
  return { url, method: check.method?.toUpperCase() ?? 'GET', headers, body: check.body };
}

function nextHop(trial: Trial, hop: Hop, status: number, location: string): Hop {
  const url = URL.parse(location, hop.url.href);
  if (!url || !isHttp(url)) throw unmet('a redirect to an HTTP URL', trial.shown(location));
  // Headers, and so the credential, never follow a redirect out of their origin, nor back into it.
  const headers = url.origin === hop.url.origin ? hop.headers : {};
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  if (!becomesGet) return { ...hop, url, headers };
  const withoutContent = Object.entries(headers).filter(([name]) => !name.startsWith('content-'));
  return { url, method: 'GET', headers: Object.fromEntries(withoutContent), body: undefined };
}

function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}
