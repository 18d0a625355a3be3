import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Access, Client } from '#libs/client';
import { messageOf } from '#libs/contracts';
import { dataFolder, loadEmbedded } from '#libs/embedded';
import { note, print } from '../output/streams';
import { onSignals } from '../signals';
import { printRuns, type Follow } from './run-lines';
import { Stack } from './stack';

const HEALTHY_WITHIN_MS = 120_000;

type ApplyPaths = (paths: string[], target: Access) => Promise<void>;

/** Runs a local installation until a signal stops it. */
export async function up(
  paths: string[],
  options: { data?: string; host?: string; port?: number; pool?: string[]; login?: boolean },
  applyPaths: ApplyPaths,
): Promise<void> {
  const embedded = await loadEmbedded();
  const folder = await embedded.ClaimedFolder.claim(dataFolder(options.data));
  const stopping = new AbortController();
  const { signal } = stopping;
  const stopped = once(signal, 'abort');
  const stack = new Stack(embedded, folder, signal);
  const stopListening = onSignals(
    () => stopping.abort(),
    () => stack.hurry(),
  );

  const run = async (): Promise<void> => {
    note(`Starting Midwatch in ${folder.dir}`);
    const isFirstStart = folder.stored.url === undefined;
    const target = { url: await stack.start(options.host, options.port, options.pool), token: folder.stored.token };
    const client = new Client(target);
    await untilHealthy(client, signal);
    // Read before applying, so that even a run which ends at once gets its line.
    const [newest] = await client.events({}, 1);
    if (paths.length > 0) await applyPaths(paths, target);
    signal.throwIfAborted();
    print(`Midwatch is ready at ${target.url}`);
    if (isFirstStart || options.login) print(`Log in to the dashboard: ${(await client.loginLink()).url}`);
    else note('`midwatch login` prints a link to the dashboard.');
    const follow: Follow = (after, until) => client.follow({ type: 'runner.completed', after }, until);
    await printRuns(follow, newest?.position ?? 0, print, signal);
  };

  try {
    await Promise.race([stopped, run()]);
    note('Stopping Midwatch.');
  } finally {
    stopping.abort();
    await stack.stop();
    stopListening();
    folder.release();
  }
}

async function untilHealthy(client: Client, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + HEALTHY_WITHIN_MS;
  for (;;) {
    const health = await client.health().catch(messageOf);
    if (typeof health !== 'string' && health.status === 'ok') return;
    if (performance.now() > deadline) {
      const reason = typeof health === 'string' ? health : JSON.stringify(health.checks);
      throw new Error(`Midwatch started but is not healthy: ${reason}. Run \`midwatch doctor\`.`);
    }
    await sleep(100, undefined, { signal });
  }
}
