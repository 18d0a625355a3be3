import { wholeNumberVariable } from '#libs/platform';

/** How long a dependency or a flag has to answer. */
export function callTimeoutMs(): number {
  return wholeNumberVariable('MIDWATCH_CHECK_TIMEOUT_MS', 10_000, 100, 600_000);
}

/** Rejects once the time is up, even when `work` ignores its signal, as a read from a dead mount does. */
export async function within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer in ${ms / 1000} s`)), ms);
  });
  try {
    return await Promise.race([work(controller.signal), timeUp]);
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}
