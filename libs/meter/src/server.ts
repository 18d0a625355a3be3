import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cut, METER_LIMITS, type Provider } from '#libs/contracts';
import { forward, type Exchange } from './forward';
import { refuse } from './refusals';
import { FREE_ROUTES, PAID_ROUTES } from './routes';
import type { Session } from './session';
import { keyMissing } from './upstream';

/** Longer than any client keeps an idle connection, so that it is always the client that closes one. */
const KEEP_ALIVE_MS = 15 * 60_000;
const TARGET = /^\/(anthropic|openai)(\/v1)?(.*)$/;

/** A request's bytes, or undefined as soon as they are too many or the client is gone. */
function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= METER_LIMITS.requestBytes) chunks.push(chunk);
      else resolve(void chunks.splice(0));
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('close', () => resolve(undefined));
  });
}

/** The loopback server that all the metered attempts of one executor call. A key tells them apart. */
export class MeterServer {
  private readonly sessions = new Map<string, Session>();
  private readonly server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
    this.receive(request, response),
  );

  static async start(): Promise<MeterServer> {
    const meter = new MeterServer();
    await once(meter.server.listen(0, '127.0.0.1').unref(), 'listening');
    return meter;
  }

  /** As the provider's SDK takes it. */
  baseUrl(provider: Provider): string {
    const { port } = this.server.address() as AddressInfo;
    return `http://127.0.0.1:${port}/${provider}${provider === 'openai' ? '/v1' : ''}`;
  }

  add(session: Session): void {
    this.sessions.set(session.key, session);
  }

  remove(session: Session): void {
    this.sessions.delete(session.key);
  }

  stop(): Promise<void> {
    return new Promise((resolve) => this.server.close(() => resolve()).closeAllConnections());
  }

  private receive(request: IncomingMessage, response: ServerResponse): void {
    const { authorization = '', 'x-api-key': apiKey } = request.headers;
    const byBearer = this.sessions.get(authorization.replace(/^bearer +/i, ''));
    const session = byBearer ?? this.sessions.get(String(apiKey));
    if (!session)
      return refuse(response, 'key', 'this key is not that of a running attempt. Each attempt gets its own.');
    session.admit(response, () => serve(session, request, response, byBearer ? 'authorization' : 'x-api-key'));
  }
}

async function serve(
  session: Session,
  request: IncomingMessage,
  response: ServerResponse,
  header: Exchange['keyHeader'],
): Promise<void> {
  // Parsing resolves dot segments, so the route that is judged is the one that is sent.
  const { pathname, search } = new URL(request.url ?? '', 'http://meter');
  const [, name, version = '', path = ''] = TARGET.exec(pathname) ?? [];
  const provider = name as Provider;
  const upstream = session.options.upstreams[provider];
  if (!upstream)
    return refuse(response, 'route', `${cut(pathname, 200)} is not at a provider that this runner meters.`);

  const line = `${request.method} ${version}${path}`;
  const route = PAID_ROUTES[provider][line];
  if (!route && !FREE_ROUTES[provider].test(line)) {
    const metered = Object.keys(PAID_ROUTES[provider]).join(', ');
    const message = `${cut(line, 200)} cannot be held to a budget, so it is refused. For ${provider} the meter takes ${metered}.`;
    session.warn(message);
    return refuse(response, 'route', message);
  }
  if (upstream.needsKey && !upstream.key) {
    const message = keyMissing(provider);
    session.warn(message);
    return refuse(response, 'key', message);
  }
  const body = await bodyOf(request);
  if (!body) return refuse(response, 'too_large', `a request may hold ${METER_LIMITS.requestBytes / 2 ** 20} MiB.`);
  const keyHeader = provider === 'openai' ? 'authorization' : header;
  const exchange = { request, response, upstream, path: path + search, keyHeader };
  await (route ? session.meter(provider, route, exchange, body) : forward(exchange, body));
}
