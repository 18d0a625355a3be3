import { rmSync, statSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { EVENTS_STREAM } from '#libs/contracts';
import { connectNats, sql } from '#libs/testing';
import { Dice } from './dice';
import type { Injected } from './evidence';
import type { Link } from './link';
import type { Member } from './member';
import type { Fault, Plan } from './plan';
import type { Rig } from './rig';
import { fill } from './small-disk';

/** Carries out a plan, and resolves when every fault is over. Faults overlap, but those of one target take turns. */
export async function injectAll({ seed, faults }: Plan, rig: Rig): Promise<Injected[]> {
  const turns = new Map<string, Promise<unknown>>();
  return Promise.all(
    faults.map(async (fault, index) => {
      await delay(fault.atMs);
      // No server can start on a full disk.
      const targets = fault.target === 'disk' ? ['postgres', 'nats'] : [fault.target];
      const injected = Promise.all(targets.map((target) => turns.get(target) ?? Promise.resolve())).then(async () => {
        const from = new Date().toISOString();
        await inject(fault, rig, new Dice(seed, `fault ${index}`));
        return { ...fault, from, until: new Date().toISOString() };
      });
      for (const target of targets) turns.set(target, injected);
      return injected;
    }),
  );
}

async function inject({ kind, target, lastsMs, amount = 0 }: Fault, rig: Rig, dice: Dice): Promise<void> {
  const { postgres, nats } = rig;
  const member = rig.members.get(target) as Member;
  const link = rig.links.get(target) as Link;
  const over = delay(lastsMs);

  switch (kind) {
    case 'kill':
      await Promise.all([member.kill(), over]);
      return member.start();
    case 'freeze':
      return member.freeze(over);
    case 'crash-postgres':
      await Promise.all([postgres.crash(), over]);
      return postgres.start();
    case 'wipe-broker':
      await Promise.all([nats.crash(), over]);
      rmSync(nats.storeDir, { recursive: true, force: true });
      return nats.start();
    case 'truncate-broker':
      await Promise.all([nats.crash(), over]);
      truncateFeed(nats.storeDir, amount);
      return nats.start();
    case 'cut':
      return link.cut(over);
    case 'stall':
      return link.stall(over);
    case 'lose-replies':
      return link.loseReplies(over, () => dice.oneIn(4));
    case 'delay':
      link.delayMs = amount;
      await over;
      link.delayMs = 0;
      return;
    case 'skew-clock':
      rig.skew(target, amount);
      await over;
      return rig.skew(target, 0);
    case 'fill-disk':
      await fill(tmpdir(), lastsMs);
      return reviveServers(rig);
  }
}

/** Cuts the stream's newest file at any byte, as a power cut can. */
function truncateFeed(storeDir: string, kept: number): void {
  const cwd = join(storeDir, 'jetstream/$G/streams', EVENTS_STREAM, 'msgs');
  const newest = globSync('*.blk', { cwd }).sort((a, b) => parseInt(b) - parseInt(a))[0];
  if (newest) truncateSync(join(cwd, newest), Math.floor(statSync(join(cwd, newest)).size * kept));
}

/** A full disk can end PostgreSQL, and can leave nats-server silent for good. Their operator starts them again. */
async function reviveServers({ postgres, nats }: Rig): Promise<void> {
  const askJetStream = async (): Promise<unknown> => {
    const connection = await connectNats(nats.url);
    return connection.jetstreamManager({ timeout: 1000 }).finally(() => connection.close());
  };
  await Promise.all([
    sql(postgres.url, 'select').catch(() => postgres.crash().then(() => postgres.start())),
    askJetStream().catch(() => nats.crash().then(() => nats.start())),
  ]);
}
