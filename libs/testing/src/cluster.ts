import { startServe, type ServeOptions, type TestServe } from './serve';
import { startNats, startPostgres, type TestNats, type TestPostgres } from './servers';

/** Both servers, with no supervisor, and the `midwatch serve` processes that a test starts on them. */
export interface Cluster {
  postgres: TestPostgres;
  nats: TestNats;
  serve(services: string[], options?: Partial<ServeOptions>): Promise<TestServe>;
  /** Kills every process that `serve` started, frozen ones too. The servers stay. */
  killServices(): Promise<void>;
  stop(): Promise<void>;
}

/** `env` is given to every process. */
export async function startCluster(env: NodeJS.ProcessEnv = {}): Promise<Cluster> {
  const [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
  const started: Promise<TestServe>[] = [];
  const killServices = async (): Promise<void> => {
    await Promise.allSettled(started.splice(0).map(async (process) => (await process).kill()));
  };
  return {
    postgres,
    nats,
    killServices,
    serve(services, options = {}) {
      const servers = { databaseUrl: postgres.url, natsUrl: nats.url };
      const process = startServe(services, { ...servers, ...options, env: { ...env, ...options.env } });
      started.push(process);
      return process;
    },
    async stop() {
      await killServices();
      await Promise.all([postgres.stop(), nats.stop()]);
    },
  };
}
