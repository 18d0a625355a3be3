import { setTimeout as delay } from 'node:timers/promises';

export const BATCH = 1000;
/** Between two triggers of an idle system. */
const IDLE_MS = 20;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Every contender is warmed up on a quarter of the work, and then timed on all of it. */
export async function perSecond(count: number, work: (count: number) => Promise<void>): Promise<number> {
  await work(Math.ceil(count / 4));
  const start = performance.now();
  await work(count);
  return (count / (performance.now() - start)) * 1000;
}

/** The median of `count` samples, after as many to warm up. */
export async function medianWhenIdle(count: number, sample: () => Promise<number>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < count * 2) {
    samples.push(await sample());
    await delay(IDLE_MS);
  }
  return median(samples.slice(count));
}

export async function inBatches(count: number, send: (size: number) => Promise<unknown>): Promise<void> {
  for (let left = count; left > 0; left -= BATCH) await send(Math.min(left, BATCH));
}

export async function concurrently(count: number, width: number, one: () => Promise<unknown>): Promise<void> {
  let left = count;
  const lane = async (): Promise<void> => {
    while (left-- > 0) await one();
  };
  await Promise.all(Array.from({ length: width }, lane));
}

export async function until(done: () => Promise<boolean> | boolean): Promise<void> {
  const deadline = Date.now() + 300_000;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error('A round did not end in five minutes.');
    await delay(20);
  }
}
