import { type Access, Client } from '#libs/client';
import { type ServiceName, SERVICES } from '#libs/contracts';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { write } from '../output/streams';
import { reportFailure } from '../report';

interface ServerOptions extends Options {
  host?: string;
  port?: number;
  pool?: string[];
  login?: boolean;
}

export async function up(paths: string[], { data, host, port, pool, login, json }: ServerOptions): Promise<void> {
  refuseJson(json);
  if (paths.length > 0) await (await import('../definition-files')).loadValid(paths, {});
  const { up } = await import('../up/up');
  await exitAfter(up(paths, { data, host, port, pool, login }, applyPaths));
}

async function applyPaths(paths: string[], access: Access): Promise<void> {
  const { applyTo } = await import('./apply');
  await applyTo(new Client(access), paths);
}

export async function serve(names: (ServiceName | 'all')[], { host, port, pool, json }: ServerOptions): Promise<void> {
  refuseJson(json);
  const services = SERVICES.filter((service) => names.includes(service) || names.includes('all'));
  if (pool && !services.includes('executor') && !services.includes('checker')) {
    throw new Failure(
      EXIT.usage,
      '--pool is for the executor and the checker. Add `executor` to the services, or leave it out.',
    );
  }
  const { serve } = await import('../serve');
  await exitAfter(serve(services, { host, port, pool }));
}

export async function prober({ json }: Options): Promise<void> {
  refuseJson(json);
  const { runProber } = await import('#apps/prober');
  // Under `up`, it ends when that is gone.
  process.on('disconnect', () => process.exit());
  process.send?.({ ready: true }, undefined, undefined, (error) => error && process.exit());
  await exitAfter(runProber());
}

function refuseJson(json?: boolean): void {
  if (json) throw new Failure(EXIT.usage, 'This command prints no data, so leave out --json.');
}

/** A connection that a driver is still retrying must not keep a stopped service alive. */
async function exitAfter(running: Promise<void>): Promise<never> {
  await running.catch((error: unknown) => {
    process.exitCode = reportFailure(error);
  });
  await Promise.all([write(process.stdout, ''), write(process.stderr, '')]);
  process.exit();
}
