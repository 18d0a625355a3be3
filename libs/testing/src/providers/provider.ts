import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Price, Provider } from '#libs/contracts';
import { jsonOrUndefined } from '../cli';
import { CHAT, EMBEDDINGS } from './chat';
import { MESSAGES } from './messages';
import { RESPONSES } from './responses';
import type { Dialect, Played, ProviderCall, RequestBody, Script, StreamEvent, Turn } from './script';

const PAID: Record<Provider, Record<string, Dialect>> = {
  anthropic: { 'POST /v1/messages': MESSAGES },
  openai: { 'POST /v1/chat/completions': CHAT, 'POST /v1/responses': RESPONSES, 'POST /v1/embeddings': EMBEDDINGS },
};

const FREE: Record<string, object> = {
  'GET /v1/models': { object: 'list', data: [{ id: 'test-model', type: 'model', object: 'model' }], has_more: false },
  'POST /v1/messages/count_tokens': { input_tokens: 7 },
  'POST /v1/responses/input_tokens': { object: 'response.input_tokens', input_tokens: 7 },
};

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

export interface TestProvider {
  /** As its SDK takes it: OpenAI's ends in `/v1`. */
  url: string;
  /** The one key that it accepts. */
  key: string;
  /** Every request, in order of arrival. */
  calls: ProviderCall[];
  /** May be changed at any time. */
  script: Script;
  /** What it would bill at this price, for all calls or for the chosen ones. */
  billedUsd(price: Price, chosen?: (call: ProviderCall) => boolean): number;
  stop(): Promise<void>;
}

const tokensIn = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 4);

function play(turn: Turn, body: RequestBody, limit: number, count: number): Played {
  const calls = (turn.tools ?? []).map(({ name, input }, index) => ({
    id: `call_${count}_${index}`,
    name,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const wanted = {
    input: tokensIn(body),
    cache_read: 0,
    cache_write: 0,
    output: tokensIn([turn.text, calls]),
    ...turn.usage,
  };
  return { ...turn, calls, tokens: { ...wanted, output: Math.min(wanted.output, limit) }, cut: wanted.output > limit };
}

function send(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

function errorBody(kind: Provider, { status, code, ...error }: NonNullable<Turn['error']>): object {
  const { type = ERROR_TYPES[status] ?? 'api_error', message = `The provider answered ${status}.` } = error;
  return kind === 'anthropic'
    ? { type: 'error', error: { type, message, details: code && { error_code: code } } }
    : { error: { message, type, code: code ?? null, param: null } };
}

const frame = ({ event, data }: StreamEvent): string =>
  `${event ? `event: ${event}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

async function answer(response: ServerResponse, dialect: Dialect, turn: Played, body: RequestBody): Promise<void> {
  const events = body.stream === true ? dialect.stream?.(turn, body) : undefined;
  if (events) {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    await new Promise((flushed) => response.write(events.head.map(frame).join(''), flushed));
  }
  await turn.until;
  if (turn.broken === 'hang') return;
  if (turn.broken === 'drop' || (turn.broken && !events)) return void response.destroy();
  if (!events) return send(response, 200, dialect.plain(turn, body));
  response.end({ whole: events.tail, error: [events.error], end: [] }[turn.broken ?? 'whole'].map(frame).join(''));
}

/** A model provider on loopback, which refuses what the real one documents that it refuses. */
export async function startProvider(kind: Provider, script: Script = { text: 'Done.' }): Promise<TestProvider> {
  const key = `sk-test-${randomBytes(16).toString('hex')}`;
  let count = 0;
  let counted = script;

  const turnFor = (call: ProviderCall): Turn | Promise<Turn> => {
    const { script } = provider;
    count = script === counted ? count + 1 : 1;
    counted = script;
    if (typeof script === 'function') return script(call, count);
    return Array.isArray(script) ? (script[Math.min(count, script.length) - 1] ?? {}) : script;
  };

  const receive = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { method = '', url = '', headers } = request;
    const body = (jsonOrUndefined(await text(request)) ?? {}) as RequestBody;
    const call: ProviderCall = { method, path: url.split('?')[0] as string, headers, body, status: 0 };
    const number = provider.calls.push(call);
    const reject = (error: NonNullable<Turn['error']>): void =>
      send(response, (call.status = error.status), errorBody(kind, error), error.headers);

    if (headers.authorization !== `Bearer ${key}` && !(kind === 'anthropic' && headers['x-api-key'] === key))
      return reject({ status: 401, message: 'The API key is invalid.' });
    const [free, dialect] = [FREE[`${method} ${call.path}`], PAID[kind][`${method} ${call.path}`]];
    if (free) return send(response, (call.status = 200), free);
    if (!dialect) return reject({ status: 404 });
    const message = typeof body.model === 'string' ? dialect.fault(body, headers) : 'model: a string is required';
    if (message) return reject({ status: 400, message });

    const turn = await turnFor(call);
    if (turn.error) return reject(turn.error);
    const played = play(turn, body, dialect.outputLimit(body), number);
    Object.assign(call, { status: 200, billed: played.tokens });
    await answer(response, dialect, played, body);
  };

  const server = createServer((request, response) => void receive(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const provider: TestProvider = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${kind === 'openai' ? '/v1' : ''}`,
    key,
    calls: [],
    script,
    billedUsd({ input, output, cache_read = input, cache_write = input }, chosen = () => true) {
      const costs = provider.calls
        .filter(chosen)
        .map(({ billed: b }) =>
          b ? b.input * input + b.cache_read * cache_read + b.cache_write * cache_write + b.output * output : 0,
        );
      return Math.round(costs.reduce((sum, cost) => sum + cost, 0)) / 1e6;
    },
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return provider;
}
