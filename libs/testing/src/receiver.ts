import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

export interface Delivery {
  /** Its `webhook-id`. */
  id: string;
  /** Parsed from JSON. */
  body: unknown;
  headers: Record<string, string>;
}

/** A status, with or without headers; or no reply at all; or a connection that is cut. */
export type Answer = number | { status: number; headers: Record<string, string> } | 'hang' | 'drop';

/** Chooses the answer to a delivery. `count` is 1 for the first. */
type Answerer = (delivery: Delivery, count: number) => Answer | Promise<Answer>;

export interface Receiver {
  url: string;
  secret: string;
  /** Each request whose signature was right, whatever it was answered. */
  deliveries: Delivery[];
  /** Each request that got a 401 for its signature. */
  refused: Delivery[];
  /** May be changed at any time. */
  answer: Answer | Answerer;
  stop(): Promise<void>;
}

/** A webhook receiver on loopback, which verifies as a user's own would. */
export async function startReceiver(answer: Answer | Answerer = 200): Promise<Receiver> {
  const secret = `whsec_${randomBytes(32).toString('base64')}`;

  const receive = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    const headers = request.headers as Record<string, string>;
    const payload = await text(request);
    const delivery: Delivery = { id: headers['webhook-id'] ?? '', body: payload, headers };
    try {
      delivery.body = new Webhook(secret).verify(payload, headers);
    } catch {
      receiver.refused.push(delivery);
      return response.writeHead(401).end();
    }
    const count = receiver.deliveries.push(delivery);
    const chosen = typeof receiver.answer === 'function' ? await receiver.answer(delivery, count) : receiver.answer;
    if (chosen === 'hang') return;
    if (chosen === 'drop') return response.destroy();
    return (
      typeof chosen === 'number' ? response.writeHead(chosen) : response.writeHead(chosen.status, chosen.headers)
    ).end();
  };

  const server = createServer((request, response) => void receive(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const receiver: Receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`,
    secret,
    deliveries: [],
    refused: [],
    answer,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return receiver;
}
