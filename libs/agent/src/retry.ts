import { setTimeout as delay } from 'node:timers/promises';
import { Transient } from './failure';

const RETRIES = 3;

/** How long a skill waits, in milliseconds. */
export interface Patience {
  /** Before the first retry. It doubles for each later one. */
  firstRetryMs: number;
  /** Between the tries of one call, in all. */
  totalWaitMs: number;
  /** For the next piece of a model's reply. */
  modelMs: number;
  /** For an HTTP request, a query or an MCP call. */
  toolMs: number;
}

export interface Retrying {
  signal: AbortSignal;
  patience: Patience;
  note(text: string): void;
}

/** Makes a call, and again after each `Transient`. It throws the last one when its retries or its time to wait run out. */
export async function withRetries<T>(call: () => Promise<T>, retrying: Retrying): Promise<T> {
  const { signal, patience } = retrying;
  for (let retry = 1, waited = 0; ; retry++) {
    try {
      return await call();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Transient) || retry > RETRIES) throw error;
      const backoff = patience.firstRetryMs * 2 ** (retry - 1);
      const wait = Math.ceil(Math.max(askedWaitMs(error.headers), backoff / 2) + (Math.random() * backoff) / 2);
      if ((waited += wait) > patience.totalWaitMs) {
        error.message += `; another try would need a wait of ${Math.ceil(wait / 1000)} s`;
        throw error;
      }
      retrying.note(`${error.message}; retry ${retry} of ${RETRIES} in ${wait} ms`);
      await delay(wait, undefined, { signal });
    }
  }
}

function askedWaitMs(headers: Headers | undefined): number {
  const text = headers?.get('retry-after') ?? '';
  const readings = [
    parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0) ?? 0;
}
