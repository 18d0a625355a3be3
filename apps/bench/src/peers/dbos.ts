import { concurrently, perSecond } from '../timing';
import { loadPeer } from './install';
import { Tally } from './tally';

interface Dbos {
  setConfig(config: object): void;
  registerWorkflow<Workflow>(workflow: Workflow, config: { name: string }): Workflow;
  launch(): Promise<void>;
}

/** Workflows with no steps, called directly: that is faster than DBOS's queues, which poll. */
export async function dbos(count: number, url: string): Promise<number> {
  const { DBOS } = loadPeer<{ DBOS: Dbos }>('@dbos-inc/dbos-sdk');
  const tally = new Tally();
  const noop = DBOS.registerWorkflow((job: number) => Promise.resolve(tally.ran(job)), { name: 'noop' });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: url,
    systemDatabasePoolSize: 24,
    logLevel: 'error',
    runAdminServer: false,
    enableOTLP: false,
  });
  await DBOS.launch();
  const rate = await perSecond(count, (runs) => concurrently(runs, 24, () => noop(tally.next())));
  tally.check();
  return rate;
}
