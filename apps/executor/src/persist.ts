import { setTimeout as delay } from 'node:timers/promises';
import { Outage } from '#libs/event-log';

const RETRY_MS = 250;

/** Repeats a step that is safe to repeat until PostgreSQL is there to take it. */
export async function persist<T>(step: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      await delay(RETRY_MS);
    }
  }
}
