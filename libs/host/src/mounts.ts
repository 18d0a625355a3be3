import type { Divert, RequestHandler, Service } from './service';

/** The paths that services answer by themselves, on the port that they share with the rest of their process. */
export class Mounts {
  private readonly prefixes: string[];
  private readonly handlers = new Map<string, RequestHandler>();

  constructor(services: Service[]) {
    this.prefixes = services.flatMap(({ mounts = [] }) => mounts.map(({ prefix }) => prefix));
  }

  open(prefix: string, handler: RequestHandler): void {
    this.handlers.set(prefix, handler);
  }

  readonly divert: Divert = (request, response) => {
    const prefix = this.prefixes.find((candidate) => request.url?.startsWith(candidate));
    if (prefix === undefined) return false;
    const handler = this.handlers.get(prefix);
    // The port opens a moment before the services start.
    if (handler) void handler.handle(request, response);
    else response.writeHead(503, { 'content-type': 'text/plain', 'retry-after': '1' }).end('starting');
    return true;
  };
}
