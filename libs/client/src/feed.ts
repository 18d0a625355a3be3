import { setTimeout as delay } from 'node:timers/promises';
import type { CloudEvent, FeedQuery } from '#libs/contracts';
import { ApiError, Unreachable } from './errors';
import { readBlocks } from './server-sent';
import { type Access, open } from './transport';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

export async function* follow(access: Access, query: FeedQuery, signal?: AbortSignal): AsyncGenerator<CloudEvent> {
  let position: string | undefined;
  let connected = false;
  let pauseMs = FIRST_PAUSE_MS;

  while (!signal?.aborted) {
    try {
      const headers = { accept: 'text/event-stream', ...(position !== undefined && { 'last-event-id': position }) };
      const reply = await open(access, { method: 'GET', path: '/api/v1/events/stream', query, headers, signal });
      position ??= reply.headers['midwatch-position'] as string | undefined;
      connected ||= position !== undefined;

      for await (const { id, data } of readBlocks<CloudEvent>(access, reply)) {
        if (signal?.aborted) return;
        position = id ?? position;
        connected = true;
        pauseMs = FIRST_PAUSE_MS;
        if (data) yield data;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!connected || !mayPass(error)) throw error;
    }
    // An abort ends the pause early, and the loop with it.
    await delay(pauseMs, undefined, { signal }).catch(() => undefined);
    pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
  }
}

function mayPass(error: unknown): boolean {
  if (error instanceof ApiError) return error.problem.status === 429 || error.problem.status >= 500;
  return error instanceof Unreachable;
}
