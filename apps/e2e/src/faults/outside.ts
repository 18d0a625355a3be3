import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { startProvider, startReceiver, type ProviderCall, type Receiver } from '#libs/testing';
import { Dice } from './dice';
import type { JournalLine, Received, Seen } from './evidence';
import { PRICE, type Addresses } from './runbooks';

/** The world around an installation: a channel, a webhook, a model provider, a site, and the folder where jobs run. */
export interface Outside extends Omit<Addresses, 'proberIds'> {
  takeDown(monitor: string): void;
  seen(): Seen;
}

/** They answer slowly, so that faults find calls under way. Some calls are refused, and some lose their answer. */
export async function startOutside(seed: number, dir: string): Promise<Outside> {
  const notices: Seen['notices'] = [];
  const writes: Seen['writes'] = [];
  const downed: string[] = [];
  const dice = new Dice(seed, 'provider');
  const provider = await startProvider('openai', () => {
    if (dice.oneIn(10)) return { error: { status: 429 } };
    const usage = { output: dice.pick([100, 300, 1000]) };
    return { text: 'Done.', usage, until: delay(dice.between(0, 400)), broken: dice.oneIn(12) ? 'drop' : undefined };
  });
  const site = createServer(({ url = '' }, response) =>
    response.writeHead(downed.includes(url.slice(1)) ? 503 : 200).end(),
  );
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');

  const billOf = (call: ProviderCall): Seen['bills'][number] => ({
    run_id: (call.body.messages as [{ content: string }])[0].content,
    usd: provider.billedUsd(PRICE, (other) => other === call),
  });
  return {
    provider,
    pager: await unreliableReceiver(new Dice(seed, 'pager'), notices),
    hook: await unreliableReceiver(new Dice(seed, 'hook'), writes),
    site: `http://127.0.0.1:${(site.address() as AddressInfo).port}`,
    takeDown: (monitor) => downed.push(monitor),
    seen: () =>
      structuredClone({ journal: readJournal(dir), bills: provider.calls.map(billOf), notices, writes, downed }),
  };
}

function unreliableReceiver<Body>(dice: Dice, taken: Received<Body>[]): Promise<Receiver> {
  const refused = new Set<string>();
  return startReceiver(async ({ id, body }) => {
    // Only once, since each further refusal would multiply the wait for the next try.
    if (dice.oneIn(8) && !refused.has(id)) {
      refused.add(id);
      return 503;
    }
    taken.push({ id, body: body as Body });
    await delay(dice.between(0, 400));
    return dice.oneIn(10) ? 'drop' : 200;
  });
}

function readJournal(dir: string): JournalLine[] {
  const file = join(dir, 'journal');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => {
    const [runner, run_id, attempt, step] = line.split(' ');
    return { runner, run_id, attempt: Number(attempt), step } as JournalLine;
  });
}
