import { concurrently, perSecond } from '../timing';
import { loadPeer } from './install';
import { Tally } from './tally';

interface Dbos {
  setConfig(config: object): void;
  registerWorkflow<Workflow>(workflow: Workflow, config: { name: string }): Workflow;
  runStep(step: () => Promise<void>, config: { name: string }): Promise<void>;
  launch(): Promise<void>;
}

/** Workflows are called directly, which is faster than DBOS's queues, since those poll. */
async function throughput(count: number, url: string, inStep: boolean): Promise<number> {
  const { DBOS } = loadPeer<{ DBOS: Dbos }>('@dbos-inc/dbos-sdk');
  const tally = new Tally();
  const work = (job: number): Promise<void> => Promise.resolve(tally.ran(job));
  const body = inStep ? (job: number) => DBOS.runStep(() => work(job), { name: 'job' }) : work;
  const noop = DBOS.registerWorkflow(body, { name: 'noop' });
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

/** A workflow's own code must be deterministic, so a job's body goes in a step. */
export function dbos(count: number, url: string): Promise<number> {
  return throughput(count, url, true);
}

/** The least that DBOS can record: a workflow that could not hold a job. */
export function dbosEmpty(count: number, url: string): Promise<number> {
  return throughput(count, url, false);
}
