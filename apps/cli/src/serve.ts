import { setTimeout as delay } from 'node:timers/promises';
import type { ServiceName } from '#libs/contracts';
import { NewerSchema } from '#libs/event-log';
import { startHost, type Host, type ServeOptions, type Service } from '#libs/host';

/** A process loads only the services that it runs. */
const APPS: Record<ServiceName, () => Promise<{ service: Service }>> = {
  gateway: () => import('#apps/gateway'),
  relay: () => import('#apps/relay'),
  scheduler: () => import('#apps/scheduler'),
  executor: () => import('#apps/executor'),
  projector: () => import('#apps/projector'),
  alerter: () => import('#apps/alerter'),
  checker: () => import('#apps/checker'),
  ingest: () => import('#apps/ingest'),
  digest: () => import('#apps/digest'),
};

/** How long a hurried stop waits to record what it cut short. */
const LAST_WORDS_MS = 3000;

/** Runs services until a signal comes, or until the `up` that started them is gone. */
export async function serve(names: ServiceName[], options: ServeOptions): Promise<void> {
  const services = await Promise.all([...new Set(names)].map(async (name) => (await APPS[name]()).service));
  const host = await start(services, options);
  const { hurry } = host.installation;
  const hurried = new Promise((resolve) => hurry.signal.addEventListener('abort', resolve));

  await new Promise<void>((stop, refuse) => {
    // Any other failure is an outage, which a service outlives.
    host.database.ready().catch((error: unknown) => error instanceof NewerSchema && refuse(error));
    let signals = 0;
    const onSignal = (): void => (++signals === 1 ? stop() : hurry.abort());
    const onOrphaned = (): void => {
      hurry.abort();
      stop();
    };
    process.on('SIGTERM', onSignal).on('SIGINT', onSignal).on('disconnect', onOrphaned);
    process.send?.({ ready: true }, undefined, undefined, (error) => error && onOrphaned());
  });
  await Promise.race([host.stop(), hurried.then(() => delay(LAST_WORDS_MS))]);
}

/** `up` announces the start itself, so its processes log only warnings until they have started. */
async function start(services: Service[], options: ServeOptions): Promise<Host> {
  if (!process.send || process.env.MIDWATCH_LOG_LEVEL) return startHost(services, options);
  process.env.MIDWATCH_LOG_LEVEL = 'warn';
  const host = await startHost(services, options);
  delete process.env.MIDWATCH_LOG_LEVEL;
  host.installation.logger.level = 'info';
  return host;
}
