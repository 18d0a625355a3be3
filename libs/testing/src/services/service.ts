import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '#libs/contracts';
import { CONTRACTS, SERVICE_SECRET, mailChannel, type ServiceRequest, type Shown } from './contracts';

export { SERVICE_SECRET };
type HttpServiceName = keyof typeof CONTRACTS;
export const HTTP_SERVICES = Object.keys(CONTRACTS) as HttpServiceName[];

const MAIL_FROM = 'Night Watch <midwatch@example.org>';

interface Service<Message, Answer> {
  /** An entry for `channels:`. */
  channel: Record<string, string>;
  /** For a mail provider: the variables that select it and point it at this server. */
  env: Record<string, string>;
  /** Each message that kept the contract, whatever it was answered. */
  messages: (Shown & Message)[];
  /** Replaces the usual answer. */
  answer?: Answer;
  stop(): Promise<void>;
}

interface HttpService extends Service<ServiceRequest & { body: unknown }, (response: ServerResponse) => unknown> {
  origin: string;
  /** Why each other request got a 400. */
  refused: string[];
}

type SmtpService = Service<
  { headers: { key: string; value: string }[] },
  /** Gives the code to refuse a mail with. */
  () => number | Promise<number>
>;

/** A stand-in on loopback for another company's service, which refuses what the real one is documented to. */
export async function startService(name: HttpServiceName): Promise<HttpService> {
  const contract = CONTRACTS[name];
  const receive = async (incoming: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    const request = { url: new URL(incoming.url ?? '', origin), headers: incoming.headers, raw: await text(incoming) };
    try {
      service.messages.push({ ...contract.take(request), ...request, body: JSON.parse(request.raw) });
    } catch (error) {
      service.refused.push(messageOf(error));
      return response.writeHead(400).end();
    }
    if (service.answer) return service.answer(response);
    const [status, reply] = contract.success;
    return response.writeHead(status).end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  };
  const server = createServer((request, response) => void receive(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const service: HttpService = {
    origin,
    channel: contract.channel(origin),
    env: contract.env ? { MAIL_PROVIDER: name, MAIL_FROM, MAIL_ENDPOINT: origin, ...contract.env } : {},
    messages: [],
    refused: [],
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return service;
}

/** A real SMTP server on loopback, which wants a password. */
export async function startSmtp(): Promise<SmtpService> {
  const { SMTPServer } = await import('smtp-server');
  const { default: PostalMime } = await import('postal-mime');
  const password = `${SERVICE_SECRET}@/`;
  const receive = async (raw: string, to: string): Promise<Error | null> => {
    const { text = '', subject, headers } = await PostalMime.parse(raw);
    service.messages.push({ text: text.replaceAll('\r\n', '\n').replace(/\n$/, ''), subject, to, headers });
    if (!service.answer) return null;
    return Object.assign(new Error(`No, ${password}`), { responseCode: await service.answer() });
  };
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: (auth, _, done) => (auth.password === password ? done(null, { user: 1 }) : done(new Error('Wrong'))),
    onData(stream, { envelope }, done) {
      const to = envelope.rcptTo.map(({ address }) => address).join();
      text(stream)
        .then((raw) => receive(raw, to))
        .then(done, done);
    },
  });
  // A client that hangs up is no fault of the server's.
  server.on('error', () => undefined);
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.server.address() as AddressInfo;
  const SMTP_URL = `smtp://me:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  let stopped: Promise<void> | undefined;
  const service: SmtpService = {
    channel: mailChannel(),
    env: { MAIL_PROVIDER: 'smtp', MAIL_FROM, SMTP_URL },
    messages: [],
    stop: () => (stopped ??= new Promise((resolve) => server.close(resolve))),
  };
  return service;
}
