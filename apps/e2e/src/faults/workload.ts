import { setTimeout as delay } from 'node:timers/promises';
import { ApiError, Unreachable } from '#libs/client';
import { messageOf } from '#libs/contracts';
import type { Caller } from './caller';
import { Dice } from './dice';
import type { Answered } from './evidence';
import type { Rig } from './rig';
import { BUDGETS, SPENDERS, alarmName, installationBudget } from './runbooks';

export const ALARM_EVERY_MS = 2000;
/** A caller that has asked this long has met a hang, since no fault lasts so long. */
const GIVE_UP_MS = 100_000;

/** The people and programs that use the installation, and what they were told. */
export class Workload {
  readonly answered: Answered = {
    triggers: [],
    unknownRuns: [],
    orders: [],
    pings: [],
    approvals: [],
    refusals: [],
    followed: [],
  };
  private readonly underWay: Promise<unknown>[] = [];
  private isOver = false;
  private turn = 0;
  private budgetUsd = BUDGETS.firstInstallationDay;

  constructor(
    private readonly seed: number,
    private readonly rig: Rig,
  ) {}

  async start(alarms: number): Promise<void> {
    await this.raiseBudget(0);
    const pingPath = new URL((await this.rig.client().runner('pinged')).ping_url as string).pathname;
    void this.follow().catch((error: unknown) => this.answered.refusals.push(`the feed: ${messageOf(error)}`));
    const item = (dice: Dice, count: number): object => ({ item: dice.between(Math.max(count - 2, 0), count) });

    this.every(300, 'quick', (key, dice) => this.trigger('quick', key, dice));
    this.every(2500, 'long', (key, dice) => this.trigger('long', key, dice));
    this.every(2000, 'line', (key, dice) =>
      this.trigger('line', key, dice, { steps: dice.between(0, 3), fails: Number(dice.oneIn(4)) }),
    );
    // Their keys collide now and then.
    this.every(1000, 'writer', (key, dice, count) => this.trigger('writer', key, dice, item(dice, count)));
    this.every(3000, 'drafter', (key, dice, count) => this.trigger('drafter', key, dice, item(dice, count)));
    this.every(2000, 'spend', (key, dice) =>
      this.trigger(dice.pick(SPENDERS), key, dice, { calls: dice.between(1, 4) }),
    );
    this.every(ALARM_EVERY_MS, 'alarm', async (key, dice, count) => {
      if (count < alarms) await this.trigger(alarmName(count), key, dice);
    });
    this.every(1500, 'order', (key) => this.publish(key));
    this.every(700, 'ping', (key) => this.ping(pingPath, key));
    this.every(2000, 'review', () => this.approveHeld());
    // While it is spent, every runner is refused, and the faults would find no work under way.
    this.every(500, 'raise', async () => {
      const { exhausted, limit_usd } = (await this.persist((client) => client.spend())).today;
      if (exhausted && limit_usd === this.budgetUsd) await this.raiseBudget(1);
    });
    this.every(8000, 'pause', async (_, dice) => {
      await this.persist((client) => client.pause('beat'));
      await delay(dice.between(0, 2500));
      await this.persist((client) => client.resume('beat'));
    });
  }

  /** Starts nothing more, and waits for the answers that are owed. The feed's reader carries on. */
  async finish(): Promise<void> {
    this.isOver = true;
    await Promise.all(this.underWay);
    await this.raiseBudget(50);
  }

  /** Asks each gateway in turn until one answers. */
  async persist<T>(request: (client: Caller) => Promise<T>): Promise<T> {
    for (const deadline = Date.now() + GIVE_UP_MS; ; await delay(300)) {
      try {
        return await request(this.rig.client(this.nextOrigin()));
      } catch (error) {
        if (!(error instanceof Unreachable) || Date.now() > deadline) throw error;
      }
    }
  }

  private nextOrigin(): string {
    const { origins } = this.rig;
    return origins[this.turn++ % origins.length] as string;
  }

  /** It does not wait for one act to end before the next, as separate callers would not. */
  private every(meanMs: number, name: string, act: (key: string, dice: Dice, count: number) => Promise<unknown>): void {
    const pace = new Dice(this.seed, name);
    const next = (count: number): void => {
      if (this.isOver) return;
      const key = `${name}-${count}`;
      const acting = act(key, new Dice(this.seed, key), count);
      this.underWay.push(acting.catch((error: unknown) => this.answered.refusals.push(`${key}: ${messageOf(error)}`)));
      setTimeout(next, pace.between(0, meanMs * 2), count + 1);
    };
    next(0);
  }

  private async trigger(runner_id: string, key: string, dice: Dice, fields: object = {}): Promise<void> {
    const ask = async (): Promise<string> =>
      (await this.persist((client) => client.trigger({ runner_id, input: { key, ...fields } }, key))).run_id;
    const run_ids = await Promise.all(dice.oneIn(4) ? [ask(), ask()] : [ask()]);
    this.answered.triggers.push({ key, run_ids });
    if (!dice.oneIn(4)) return;
    const runId = run_ids[0];
    await this.persist((client) => client.run(runId)).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.problem.status === 404)) throw error;
      this.answered.unknownRuns.push(runId);
    });
    run_ids.push(await ask());
  }

  private async raiseBudget(usd: number): Promise<void> {
    this.budgetUsd += usd;
    await this.persist((client) => client.apply(installationBudget(this.budgetUsd)));
  }

  private async publish(key: string): Promise<void> {
    await this.persist((client) => client.publish({ type: 'order.placed', id: key, data: { key } }));
    this.answered.orders.push(key);
  }

  /** The protocol has no idempotency key, so a ping that was repeated would rightly be two runs. */
  private async ping(path: string, key: string): Promise<void> {
    const reply = await fetch(this.nextOrigin() + path, { method: 'POST', body: key }).catch(() => undefined);
    await reply?.body?.cancel().catch(() => undefined);
    this.answered.pings.push({ key, answered: reply?.status === 200 });
    if (reply && reply.status !== 200 && reply.status !== 503) throw new Error(`it answered ${reply.status}`);
  }

  private async approveHeld(): Promise<void> {
    for (const { output_id } of await this.persist((client) => client.outputs({ status: 'held' }))) {
      await this.persist((client) => client.approve(output_id));
      this.answered.approvals.push(output_id);
    }
  }

  private async follow(): Promise<void> {
    for await (const event of this.rig.client().follow({ after: 0 })) this.answered.followed.push(event);
  }
}
