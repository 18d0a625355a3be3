import { randomFillSync } from 'node:crypto';

const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

// One call to the random source for each id costs more than the rest of a no-op run's admission.
const pool = Buffer.alloc(8192);
let used = pool.length;

export function randomHex(bytes: number): string {
  if (used + bytes > pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  used += bytes;
  return pool.toString('hex', used - bytes, used);
}

export function isTraceparent(given: unknown): given is string {
  return typeof given === 'string' && TRACEPARENT.test(given);
}

/** Whether whoever made this context recorded its span. */
export function isSampled(traceparent: string | undefined): boolean {
  return traceparent !== undefined && parseInt(traceparent.slice(-2), 16) % 2 === 1;
}

/** The given W3C trace context if it is valid, else the start of a new trace. */
export function traceOf(given?: unknown): string {
  return isTraceparent(given) ? given : `00-${randomHex(16)}-${randomHex(8)}-00`;
}
