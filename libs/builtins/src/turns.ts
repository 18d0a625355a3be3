import { addAbortListener } from 'node:events';
import pLimit from 'p-limit';

type InTurn = <Result>(signal: AbortSignal, work: () => Promise<Result>) => Promise<Result>;

/** Lets only so many work at once. One that is aborted while it waits leaves at once. */
export function turns(atOnce: number): InTurn {
  const limit = pLimit(atOnce);
  return (signal, work) =>
    new Promise((resolve, reject) => {
      const waiting = addAbortListener(signal, () => reject(signal.reason as Error));
      limit(() => {
        waiting[Symbol.dispose]();
        signal.throwIfAborted();
        return work();
      }).then(resolve, reject);
    });
}
