import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';

/** A reply of server-sent events. */
export class EventStream {
  readonly closed: AbortSignal;
  private readonly response: ServerResponse;

  constructor(reply: FastifyReply, headers: OutgoingHttpHeaders = {}) {
    this.response = reply.hijack().raw;
    const closing = new AbortController();
    this.closed = closing.signal;
    this.response.on('close', () => closing.abort());
    if (this.response.socket?.destroyed ?? true) closing.abort();
    this.response.writeHead(200, {
      'content-type': 'text/event-stream; charset=utf-8',
      'cache-control': 'no-cache, no-transform',
      // Tells nginx not to hold events back.
      'x-accel-buffering': 'no',
      ...headers,
    });
    this.response.flushHeaders();
  }

  /** Waits while the reader is behind, so that a stalled one costs no more than this one write. */
  async write(text: string | Buffer): Promise<void> {
    if (this.response.write(text)) return;
    await once(this.response, 'drain', { signal: this.closed }).catch(() => undefined);
  }

  /** For the few small messages of a long operation, which never wait for the reader. */
  send(message: object): void {
    void this.write(`data: ${JSON.stringify(message)}\n\n`);
  }

  end(): void {
    this.response.end();
  }
}
