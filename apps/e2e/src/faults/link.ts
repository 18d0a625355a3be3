import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

const HOST = '127.0.0.1';
/** How long a server gets to act on a request whose reply will be lost. */
const DOOMED_MS = 60;

/** A TCP proxy from one loopback port to another, which can be made to misbehave. */
export class Link {
  /** Each piece arrives this much later, in order. */
  delayMs = 0;
  private isCut = false;
  private doomed: (() => boolean) | undefined;
  private flowing: Promise<unknown> = Promise.resolve();
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => this.join(client));

  private constructor(private readonly targetPort: () => number | undefined) {}

  static async to(targetPort: () => number | undefined): Promise<Link> {
    const link = new Link(targetPort);
    await once(link.server.listen(0, HOST), 'listening');
    return link;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** Ends every connection, and each new one, until `over`. */
  async cut(over: Promise<unknown>): Promise<void> {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
    await over;
    this.isCut = false;
  }

  /** Passes nothing until `over`, and then all of it, even what a sender has given up on. */
  async stall(over: Promise<unknown>): Promise<void> {
    await (this.flowing = over);
  }

  /** A request that `doomed` chooses reaches the server, and its connection ends in place of the reply. */
  async loseReplies(over: Promise<unknown>, doomed: () => boolean): Promise<void> {
    this.doomed = doomed;
    await over;
    this.doomed = undefined;
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private join(client: Socket): void {
    const port = this.targetPort();
    if (this.isCut || port === undefined) return void client.destroy();
    const server = connect({ host: HOST, port, noDelay: true });
    let isDeaf = false;
    this.forward(client, server, () => true);
    this.forward(server, client, () => !isDeaf);
    client.on('data', () => {
      if (isDeaf || !this.doomed?.()) return;
      isDeaf = true;
      setTimeout(() => client.destroy(), DOOMED_MS);
    });
  }

  private forward(from: Socket, to: Socket, passes: () => boolean): void {
    let queue = Promise.resolve();
    const inOrder = (step: () => void): void => {
      const due = this.delayMs > 0 ? delay(this.delayMs) : undefined;
      queue = queue.then(() => due).then(() => this.flowing.then(step));
    };
    this.sockets.add(from);
    from.on('error', () => undefined);
    from.on('data', (piece) => passes() && inOrder(() => to.writable && to.write(piece)));
    from.on('close', () => {
      this.sockets.delete(from);
      inOrder(() => to.destroySoon());
    });
  }
}
