import assert from 'node:assert';
import { EVENTS_STREAM, type Run } from '#libs/contracts';
import type { Access } from './access';
import type { Driver } from './driver';
import { eventually } from './eventually';
import { streamMessages } from './stores';

/** The runs, oldest first, are on consecutive slots: none is missing and none is doubled. */
export function assertConsecutiveSlots(runs: Run[], everyMs: number): void {
  const slots = runs.map(({ slot }) => slot);
  assert(slots[0], 'There is no scheduled run.');
  const first = Date.parse(slots[0]);
  assert.deepEqual(
    slots,
    slots.map((_, index) => new Date(first + index * everyMs).toISOString()),
  );
}

/** Waits until the broker's feed holds the whole log, each event once and in order. */
export function feedMatchesLog(natsUrl: string, driver: Driver): Promise<void> {
  return eventually(async () => {
    const feed = (await streamMessages(natsUrl, EVENTS_STREAM)).map(({ text }): unknown => JSON.parse(text));
    assert.deepEqual(feed, await driver.log());
  });
}

export function healthBecomes(service: Access, status: 200 | 503): Promise<void> {
  return eventually(async () => {
    const health = await service.api('GET', '/health');
    assert.equal(health.status, status, health.text);
  });
}

/** Waits for the wall clock, for tests in which slots must pass. */
export function clockPasses(time: number): Promise<void> {
  return eventually(() => assert(Date.now() > time));
}
