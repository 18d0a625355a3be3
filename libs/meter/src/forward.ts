import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { messageOf } from '#libs/contracts';
import { refuse } from './refusals';
import type { ReplyReader } from './reply-readers';
import type { Upstream } from './upstream';

/** An idle connection is dropped before its server would: a call that meets that moment costs its reservation. */
const KEEP = { keepAlive: true, timeout: 4000 };
const AGENTS = { http: new http.Agent(KEEP), https: new https.Agent(KEEP) };

const OF_ONE_HOP = ['connection', 'keep-alive', 'transfer-encoding', 'te', 'trailer', 'upgrade', 'expect', 'host'];
const NOT_SENT = new Set([...OF_ONE_HOP, 'authorization', 'proxy-authorization', 'x-api-key']);
const NOT_RETURNED = new Set(OF_ONE_HOP);

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  upstream: Upstream;
  /** After `/v1`, with its query. */
  path: string;
  /** The header that the client's key came in, and that the real one goes in. */
  keyHeader: 'authorization' | 'x-api-key';
}

/** `rejected`: the provider said no, or was never reached. Otherwise it may bill. */
type Delivery = 'rejected' | 'accepted';

function without(headers: IncomingHttpHeaders, names: Set<string>): IncomingHttpHeaders {
  const kept: IncomingHttpHeaders = {};
  for (const name in headers) if (!names.has(name)) kept[name] = headers[name];
  return kept;
}

function open({ request, upstream, path, keyHeader }: Exchange, bytes: number): http.ClientRequest {
  const { url, root, key } = upstream;
  const headers = without(request.headers, NOT_SENT);
  // The reply is read on its way, so it must not be compressed.
  headers['accept-encoding'] = 'identity';
  if (request.method !== 'GET' || bytes > 0) headers['content-length'] = String(bytes);
  if (key) headers[keyHeader] = keyHeader === 'authorization' ? `Bearer ${key}` : key;
  const query = url.search && `${path.includes('?') ? '&' : '?'}${url.search.slice(1)}`;
  const options = { method: request.method, path: root + path + query, headers };
  return url.protocol === 'https:'
    ? https.request(url, { ...options, agent: AGENTS.https })
    : http.request(url, { ...options, agent: AGENTS.http });
}

/** Sends a request on, and its reply back as it comes. If either side goes away, so does the other. */
export function forward(
  exchange: Exchange,
  body: Buffer,
  readerFor?: (isStream: boolean) => ReplyReader,
): Promise<Delivery> {
  const { response, upstream } = exchange;
  const outgoing = open(exchange, body.length);
  let delivery: Delivery = 'rejected';
  // That is when the last byte has left, and no provider acts on part of a request.
  outgoing.on('finish', () => {
    if (!response.headersSent && !outgoing.socket?.errored) delivery = 'accepted';
  });
  response.on('close', () => response.writableEnded || outgoing.destroy());

  return new Promise((resolve) => {
    outgoing.on('error', (error) => {
      // Once there is a reply, its own end says how it went.
      if (response.headersSent) return;
      refuse(response, 'unreachable', `${upstream.url.host} did not answer: ${messageOf(error)}`);
      resolve(delivery);
    });
    outgoing.on('response', (reply) => {
      const status = reply.statusCode as number;
      const isStream = reply.headers['content-type']?.startsWith('text/event-stream') === true;
      delivery = status < 300 ? 'accepted' : 'rejected';
      const reader = status < 300 ? readerFor?.(isStream) : undefined;
      const headers = without(reply.headers, NOT_RETURNED);
      if (isStream) delete headers['content-length'];
      response.writeHead(status, headers);
      if (isStream) response.flushHeaders();

      reply.on('data', (chunk: Buffer) => {
        const passed = reader ? reader.pass(chunk) : chunk;
        if (passed.length > 0 && !response.write(passed)) reply.pause();
      });
      response.on('drain', () => reply.resume());
      reply.on('end', () => response.end());
      reply.on('close', () => {
        // What did arrive is still delivered, and then the client sees the break as the meter did.
        if (!response.writableEnded) response.socket?.destroySoon();
        resolve(delivery);
      });
    });
    outgoing.end(body);
  });
}
