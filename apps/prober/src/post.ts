import { request as http, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import { PROBE_LIMITS } from '#libs/contracts';

const TIMEOUT_MS = 15_000;

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** Posts JSON, and follows no redirect. Loading `fetch` would add a third to a prober's memory. */
export async function post(url: URL, body: string, extra: Record<string, string>, stop: AbortSignal): Promise<Reply> {
  const headers = { 'content-type': 'application/json', 'user-agent': 'Midwatch', ...extra };
  const request = (url.protocol === 'https:' ? https : http)(url, { method: 'POST', headers, signal: stop });
  const deadline = setTimeout(() => request.destroy(new Error(`no reply in ${TIMEOUT_MS / 1000}s`)), TIMEOUT_MS);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request.on('response', resolve).on('error', reject).end(body),
    );
    let text = '';
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      text += chunk;
      if (text.length > PROBE_LIMITS.replyBytes) throw new Error('the reply is too large');
    }
    return { status: response.statusCode as number, headers: response.headers, text };
  } finally {
    clearTimeout(deadline);
  }
}
