import { matchersFor } from '../output/masker';
import type { Matcher } from '../output/matcher';
import { Families } from '../processes/families';
import { removeTree } from '../processes/remove-tree';
import type { Workspace } from '../processes/workspace';
import { CANCELLED, KILLED, TICK_MS, type Order } from '../protocol';
import { Channel } from './channel';
import { Files } from './files';
import { Supervised, type Shared } from './supervised';

/** A spawn blocks, so a burst of them is spread out, and deadlines are still kept. */
const STARTS_PER_TURN = 8;

/** Carries out the executor's orders. */
export class Supervisor {
  private readonly shared: Shared;
  private readonly attempts = new Map<number, Supervised>();
  private readonly waiting: [number, Supervised][] = [];
  private secrets: Matcher[] = [];
  private ticker?: NodeJS.Timeout;
  private closing = false;

  constructor(private readonly workspace: Workspace) {
    this.shared = { channel: new Channel(), families: new Families(workspace.mark), files: new Files(workspace.path) };
  }

  obey(order: Order): void {
    if (this.closing) return;
    if (order.type === 'close') return this.close();
    if (order.type === 'start') return this.admit(order);
    if (order.type === 'secrets') {
      this.secrets = matchersFor(order.values);
      return;
    }
    const attempt = this.attempts.get(order.id);
    if (!attempt) return;
    if (order.type === 'extend') attempt.killAt = order.killAt;
    else attempt.lifetime.stop(order.type === 'cancel' ? CANCELLED : KILLED);
  }

  private close(): void {
    this.closing = true;
    for (const attempt of this.attempts.values()) attempt.lifetime.stop(KILLED);
    void this.exitIfDone();
  }

  private admit(order: Extract<Order, { type: 'start' }>): void {
    const attempt = new Supervised(order, [...this.secrets, ...matchersFor(order.launch.secrets)], this.shared);
    this.attempts.set(order.id, attempt);
    if (this.waiting.push([order.id, attempt]) === 1) setImmediate(() => this.startSome());
    this.ticker ??= setInterval(() => this.tick(), TICK_MS);
  }

  private startSome(): void {
    for (const [id, attempt] of this.waiting.splice(0, STARTS_PER_TURN)) {
      void attempt.run().then(() => {
        this.attempts.delete(id);
        return this.exitIfDone();
      });
    }
    if (this.waiting.length > 0) setImmediate(() => this.startSome());
  }

  private tick(): void {
    this.shared.families.tick();
    for (const attempt of this.attempts.values()) attempt.tick();
    if (this.attempts.size > 0) return;
    clearInterval(this.ticker);
    this.ticker = undefined;
  }

  private async exitIfDone(): Promise<void> {
    if (!this.closing || this.attempts.size > 0) return;
    await removeTree(this.workspace.path);
    await this.shared.channel.written();
    process.exit(0);
  }
}
