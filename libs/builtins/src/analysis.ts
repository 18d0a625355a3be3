import { BUILTIN_LIMITS, type Source } from '#libs/contracts';
import { Failure } from './failure';
import type { Job, Outcome } from './job';
import { readSourceFile, tooLarge, type Data } from './reading';
import { heavyTurn, inThread } from './thread';

/** More would fit neither in a run's outputs nor in what it prints. */
export const MOST_FINDINGS = 5000;

/** Loads a job's items, and runs the `analyse` that `module` exports on them. */
export function runAnalysis(module: string, job: Job<{ from?: Source }>): Promise<Outcome> {
  job.beat('waiting for its turn');
  // The items are loaded in the turn too, which bounds the memory that waiting runs hold.
  return heavyTurn(job.signal, async () => {
    const data = await load(job);
    job.beat('computing');
    return inThread<Outcome>({ module, name: 'analyse', args: [data, job.settings] }, job.signal);
  });
}

async function load(job: Job<{ from?: Source }>): Promise<Data> {
  const { from = {} } = job.settings;
  if (from.file !== undefined) return readSourceFile(from.file, job.signal);
  if (from.collection === undefined && from.outputs === undefined) {
    if (job.input === undefined || job.input === null)
      throw new Failure('The run has no input. Give it one, or name a collection, outputs or a file under "from".');
    return { value: job.input };
  }
  const pages: string[] = [];
  let chars = 0;
  for await (const page of job.store.pages(from)) {
    job.signal.throwIfAborted();
    const json = JSON.stringify(page);
    if ((chars += json.length) > BUILTIN_LIMITS.sourceBytes) throw tooLarge(from.collection ?? `${from.outputs}`);
    job.beat(`read page ${pages.push(json)}`);
  }
  return { pages };
}
