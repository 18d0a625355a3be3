import { setFlagsFromString } from 'node:v8';
import type { Refusal } from '#libs/contracts';
import { Loops, createLogger } from '#libs/platform';
import { Clock } from './clock';
import { ControlPlane } from './control-plane';
import { Outbox } from './outbox';
import { Poller } from './poller';
import { Rounds } from './rounds';
import { readSettings } from './settings';
import { Tally } from './tally';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const LAST_BATCH_MS = 2000;

/**
 * Probes until SIGINT or SIGTERM. It throws a `Refusal` for a bad setting and, unless it watches the control plane,
 * for a wrong key or a revocation.
 */
export async function runProber(): Promise<void> {
  const settings = readSettings();
  // Names are resolved on these threads. By default, two slow names would hold up all the others.
  process.env.UV_THREADPOOL_SIZE ??= '64';
  // On a host with much memory, V8 would let the heap grow to four times what is in use.
  setFlagsFromString('--heap-growing-percent=30');

  const logger = await createLogger();
  const clock = new Clock(logger);
  const tally = new Tally(logger);
  const control = new ControlPlane(settings, clock);
  const loops = new Loops(logger);
  const outbox = new Outbox(control, clock, tally, logger, () => sender.wake());
  const sender = loops.start('Handing in attempts', (stop) => outbox.flush(stop));
  const rounds = new Rounds(settings, clock, outbox, tally);

  const refusal = await new Promise<Refusal | undefined>((end) => {
    for (const signal of SIGNALS) process.once(signal, () => end(undefined));
    const poller = new Poller(settings, control, rounds, logger, end);
    loops.start('Polling', (stop) => {
      tally.report();
      return poller.poll(stop);
    });
  });

  await loops.stop();
  rounds.assign([]);
  if (!refusal) await outbox.flush(AbortSignal.timeout(LAST_BATCH_MS));
  // Checks that are under way would keep the process until they time out.
  setTimeout(() => process.exit(), 100).unref();
  if (refusal) throw refusal;
}
