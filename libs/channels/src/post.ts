import { request as http, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import type { Delivery } from '#libs/contracts';

/**
 * POSTs on a new connection and follows no redirect. Whether the request had left tells `rejected` from `uncertain`.
 * A channel's URL is a secret, so no detail quotes it, or the reply.
 */
export function post(
  address: string,
  headers: OutgoingHttpHeaders,
  body: string,
  timeoutMs: number,
): Promise<Delivery> {
  const url = URL.parse(address);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    return Promise.resolve({ outcome: 'rejected', permanent: true, detail: 'its url is not an http or https URL' });
  }
  if (!isDecodable(`${url.username}:${url.password}`)) {
    const detail = 'the user or password in its url has a stray %: write it as %25';
    return Promise.resolve({ outcome: 'rejected', permanent: true, detail });
  }
  const secure = url.protocol === 'https:';
  return new Promise((resolve) => {
    let connected = false;
    const options = { method: 'POST', headers, agent: false, signal: AbortSignal.timeout(timeoutMs) };
    (secure ? https : http)(url, options, (response) => {
      resolve(judge(response));
      response.destroy();
    })
      .on('socket', (socket) => socket.once(secure ? 'secureConnect' : 'connect', () => (connected = true)))
      .on('error', ({ code }: NodeJS.ErrnoException) => {
        const detail = code === 'ABORT_ERR' ? `no answer in ${timeoutMs} ms` : (code ?? 'the connection failed');
        resolve({ outcome: connected ? 'uncertain' : 'rejected', detail });
      })
      // After a 101, Node gives neither a response nor an error.
      .on('close', () => resolve({ outcome: 'uncertain', detail: 'the connection closed with no answer' }))
      .end(body);
  });
}

function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

function judge({ statusCode: status = 0, headers }: IncomingMessage): Delivery {
  const detail = `HTTP ${status}`;
  if (status >= 200 && status < 300) return { outcome: 'accepted', detail };
  // A proxy that gave up cannot know what the server behind it did.
  if (status === 504) return { outcome: 'uncertain', detail };
  if (status < 500 && status !== 408 && status !== 429) return { outcome: 'rejected', permanent: true, detail };
  const retryAfter = headers['retry-after'] ?? '';
  const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return { outcome: 'rejected', detail, retry_after_ms: waitMs > 0 ? waitMs : 0 };
}
