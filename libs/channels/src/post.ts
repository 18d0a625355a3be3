import { request as http, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import type { Delivery } from '#libs/contracts';
import { refused } from './sender';

const REPLY_CHARS = 65_536;

interface Call<Reply> {
  url: string;
  headers?: OutgoingHttpHeaders;
  /** JSON. */
  body: string;
  /** For a service whose reply says more than its status. It gets the reply as JSON or, failing that, as text. */
  refine?: (delivery: Delivery, reply: Reply | undefined) => Delivery;
}

/**
 * POSTs on a new connection and follows no redirect. Whether the request had left tells `rejected` from `uncertain`.
 * A channel's URL is a secret, so no detail quotes it.
 */
export async function post<Reply>(call: Call<Reply>, timeoutMs: number): Promise<Delivery> {
  const url = URL.parse(call.url);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return refused('its url is not an http or https URL');
  if (!isDecodable(`${url.username}:${url.password}`)) {
    return refused('the user or password in its url has a stray %: write it as %25');
  }
  const headers = { 'content-type': 'application/json', 'user-agent': 'Midwatch', ...call.headers };
  if (Object.values(headers).some((value) => /[^ -~]/.test(String(value)))) {
    return refused('its key has a line break or a character that is not ASCII: set it again');
  }
  const answer = await request(url, headers, call.body, timeoutMs);
  if ('outcome' in answer) return answer;
  const delivery = call.refine ? call.refine(judge(answer), (await read(answer)) as Reply | undefined) : judge(answer);
  answer.destroy();
  return delivery;
}

/** Adds a service's reason for a refusal. Replies may quote a key or a URL, so only plain words are passed on. */
export function explained(delivery: Delivery, reason: unknown): Delivery {
  if (delivery.outcome === 'accepted' || typeof reason !== 'string') return delivery;
  const [sentence = ''] = reason.split(/\.(?: |$)/, 1);
  const plain = /^[A-Za-z_ :',-]{1,120}$/.test(sentence) && !/[A-Za-z]{20}/.test(sentence);
  return plain ? { ...delivery, detail: `${delivery.detail}: ${sentence}` } : delivery;
}

/** `path` at `endpoint`, which may already end with it. */
export function urlAt(endpoint: string, path: string): string {
  const base = endpoint.replace(/\/$/, '');
  return base.endsWith(path) ? base : base + path;
}

/** A URL that a service gave out, moved to `endpoint` if there is one. */
export function movedTo(endpoint: string | undefined, url: string): string {
  const parsed = URL.parse(url);
  return endpoint && parsed ? urlAt(endpoint, parsed.pathname) + parsed.search : url;
}

function request(
  url: URL,
  headers: OutgoingHttpHeaders,
  body: string,
  timeoutMs: number,
): Promise<IncomingMessage | Delivery> {
  const secure = url.protocol === 'https:';
  return new Promise((resolve) => {
    let connected = false;
    const options = { method: 'POST', headers, agent: false, signal: AbortSignal.timeout(timeoutMs) };
    (secure ? https : http)(url, options, resolve)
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

async function read(response: IncomingMessage): Promise<unknown> {
  let text = '';
  try {
    for await (const chunk of response.setEncoding('utf8')) {
      text += chunk as string;
      if (text.length > REPLY_CHARS) return undefined;
    }
    return JSON.parse(text);
  } catch {
    return text;
  }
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
  if (status < 500 && status !== 408 && status !== 429) return refused(detail);
  const retryAfter = headers['retry-after'] ?? '';
  const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return { outcome: 'rejected', detail, retry_after_ms: waitMs > 0 ? waitMs : 0 };
}
