// Parsing and computing are done in a thread of their own, since leases are renewed on the executor's event loop.
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { BUILTIN_LIMITS, type FailureClass } from '#libs/contracts';
import { Failure } from './failure';
import { turns } from './turns';

const HEAP_MB = 2048;

export interface Call {
  /** The path of the module that exports the function. */
  module: string;
  name: string;
  args: unknown[];
}

export type Reply = { result: unknown } | { error: string; failureClass: FailureClass };

export const heavyTurn = turns(BUILTIN_LIMITS.heavyAtOnce);

export async function inThread<Result>(call: Call, signal: AbortSignal): Promise<Result> {
  const options = { workerData: call, resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } };
  const worker = new Worker(join(__dirname, 'thread-main.js'), options);
  try {
    const [reply] = (await once(worker, 'message', { signal })) as [Reply];
    if ('error' in reply) throw new Failure(reply.error, reply.failureClass);
    return reply.result as Result;
  } finally {
    await worker.terminate();
  }
}
