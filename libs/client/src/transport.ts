import type { ClientRequest, IncomingMessage } from 'node:http';
import type { Problem } from '#libs/contracts';
import { ApiError, Unreachable } from './errors';

export interface Access {
  /** The gateway's base URL. Behind a reverse proxy it may have a path. */
  url: string;
  token: string;
}

export interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  query?: object;
  body?: unknown;
  /** A body that is sent as it is read. */
  upload?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** How long the gateway may send nothing before it counts as gone. 0: for ever. */
  silenceMs?: number;
  /** A status outside 2xx whose body is still the answer. */
  alsoAccept?: number;
}

/** Three of the feed's keep-alives. */
const SILENCE_MS = 45_000;

/** 503 is the gateway's word for a missing server; the other two are a reverse proxy's for a missing gateway. */
const AWAY = [502, 503, 504];

/** Sends a request and gives its reply, unread, if it was accepted. */
export async function open(access: Access, call: Call): Promise<IncomingMessage> {
  const reply = await send(access, call);
  const status = reply.statusCode ?? 0;
  if (status < 300 || status === call.alsoAccept) return reply;

  const problem = await readJson<Partial<Problem> | null>(access, reply).catch(() => null);
  const title = `${status} ${reply.statusMessage}`;
  if (AWAY.includes(status)) throw new Unreachable(access.url, problem?.detail ?? title);
  if (typeof problem?.detail === 'string') throw new ApiError(problem as Problem);
  if (status < 400) throw new Unreachable(access.url, `it redirects to ${reply.headers.location}`);
  if (status === 404) throw notMidwatch(access);
  throw new ApiError({ type: 'about:blank', title, status, detail: `${access.url} answered ${title}.` });
}

export async function readJson<Reply>(access: Access, reply: IncomingMessage): Promise<Reply> {
  let text = '';
  for await (const chunk of readText(access, reply)) text += chunk;
  try {
    return JSON.parse(text) as Reply;
  } catch {
    throw notMidwatch(access);
  }
}

export async function* readText(access: Access, reply: IncomingMessage): AsyncGenerator<string> {
  try {
    yield* reply.setEncoding('utf8');
  } catch (error) {
    throw new Unreachable(access.url, `its reply broke off (${reasonOf(error)})`);
  }
}

export function notMidwatch(access: Access): Unreachable {
  return new Unreachable(access.url, 'something else answers there');
}

// Loading `fetch` or TLS would take a large share of a short command's time.
async function send(access: Access, call: Call): Promise<IncomingMessage> {
  const base = new URL(access.url);
  const { request } = await (base.protocol === 'https:' ? import('node:https') : import('node:http'));
  const body = call.body === undefined ? undefined : JSON.stringify(call.body);
  const timeout = call.silenceMs ?? SILENCE_MS;
  const headers = {
    authorization: `Bearer ${access.token}`,
    ...(body !== undefined && { 'content-type': 'application/json' }),
    ...call.headers,
  };
  const path = base.pathname.replace(/\/+$/, '') + call.path + queryString(call.query);

  return new Promise((resolve, reject) => {
    const outgoing = request(base, { method: call.method, path, headers, timeout, signal: call.signal }, resolve);
    outgoing.on('timeout', () => outgoing.destroy(new Error(`no answer in ${timeout / 1000} s`)));
    outgoing.on('error', (error) => reject(new Unreachable(access.url, reasonOf(error))));
    if (call.upload) upload(outgoing, call.upload).catch(reject);
    else outgoing.end(body);
  });
}

/** It stops at an early answer, which is a refusal. */
async function upload(outgoing: ClientRequest, chunks: NonNullable<Call['upload']>): Promise<void> {
  let isAnswered = false;
  let wake = (): void => undefined;
  const stop = (): void => {
    isAnswered = true;
    wake();
  };
  outgoing.on('drain', () => wake()).on('close', stop);
  outgoing.on('response', (reply) => {
    if (!outgoing.writableEnded) reply.on('end', () => outgoing.destroy());
    stop();
  });
  try {
    for await (const chunk of chunks) {
      if (!isAnswered && !outgoing.write(chunk)) await new Promise<void>((resolve) => (wake = resolve));
      if (isAnswered) return;
    }
  } catch (error) {
    outgoing.destroy();
    throw error;
  }
  outgoing.end();
}

/** A failed connection to a name with several addresses has only a code. */
function reasonOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || String(code);
}

function queryString(query: object = {}): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value !== undefined) search.set(key, String(value));
  return search.size > 0 ? `?${search.toString()}` : '';
}
