import { PROBE_LIMITS } from '#libs/contracts';
import { Outbox } from './outbox';

function setUp() {
  const world = { now: 0, slots: [], refuse: () => undefined };
  const handIn = async (batch) => {
    world.refuse(batch);
    return batch.map((json) => (world.slots.push(JSON.parse(json).slot), 'accepted'));
  };
  const outbox = new Outbox({ handIn }, { now: () => world.now }, { count() {} }, { debug() {} }, () => undefined);
  const drain = async () => {
    while ((await outbox.flush()) === 0);
  };
  return { world, outbox, drain };
}
const refusing = (status, when) => (batch) => {
  if (when(batch)) throw Object.assign(new Error('no'), { status });
};

it('keeps attempts while it is cut off, and hands in those whose window is still open', async () => {
  const { world, outbox, drain } = setUp();
  world.refuse = refusing(undefined, () => world.now < 25);
  for (const slot of [1, 2, 3, 4]) outbox.add({ slot }, slot * 10);
  await drain();
  world.now = 25;
  await drain();
  expect(world.slots).toEqual([3, 4]);
});

it('is bounded, and drops the oldest first', async () => {
  const { world, outbox, drain } = setUp();
  for (let slot = 1; slot <= 60_000; slot++) outbox.add({ slot }, 1);
  await drain();
  expect(world.slots.length).toBe(PROBE_LIMITS.bufferedAttempts);
  expect(world.slots.at(-1)).toBe(60_000);
});

it('makes its batches smaller for a proxy that refuses them', async () => {
  const { world, outbox, drain } = setUp();
  world.refuse = refusing(413, (batch) => batch.length > 2);
  for (const slot of [1, 2, 3, 4, 5, 6, 7]) outbox.add({ slot }, 1);
  await drain();
  expect(world.slots).toEqual([1, 2, 3, 4, 5, 6, 7]);
});
