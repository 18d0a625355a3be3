import { applyDefinitions } from '#libs/runs';
import { World } from '../../incidents/test/world';
import { STORAGE_STREAMS, byteSize, cutoffOf, growthOf, judgeDisk, recordSize } from '.';

const GIB = 1024 ** 3;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
let world;

/** The notices that follow a look at a disk of 100 GiB. */
function look(free, database = 1) {
  world.when(judgeDisk, { database: database * GIB, disk: { free: free * GIB, total: 100 * GIB } });
  return world.pass(0);
}
const growth = (database) => growthOf(world.read, database * GIB, new Date(world.now))?.bytesPerDay / GIB;

beforeEach(() => {
  world = new World({});
  world.kinds.push(...STORAGE_STREAMS);
});

it('pages once when the reserve is reached, and resolves only with room to spare', () => {
  expect([2.1, 1.9, 1.8, 2.1].map((free) => look(free))).toEqual([[], ['page outbox'], [], []]);
  expect(world.history.filter(({ type }) => type === 'disk.filling')).toHaveLength(1);
  expect(look(2.6)).toEqual(['resolved outbox']);
});

it("pages when the database's growth would fill the disk within three days, but not for one busy hour", () => {
  world.when(recordSize, GIB);
  world.pass(2 * HOUR);
  expect(look(20, 11)).toEqual([]);
  world.pass(22 * HOUR);
  expect([look(31, 11), look(29, 11)]).toEqual([[], ['page outbox']]);
  expect(world.history.find(({ type }) => type === 'disk.filling').data.symptom).toContain('2.9 days at 10 GiB a day');
});

it('keeps a tenth of a small disk in reserve, and says nothing of one that it cannot see', () => {
  const raises = (disk) => judgeDisk(world.read, { database: GIB, disk }, new Date(world.now)).length > 0;
  expect([{ free: 110, total: 1000 }, { free: 90, total: 1000 }, undefined].map(raises)).toEqual([false, true, false]);
});

it('measures growth over the last week, and anew once the database has shrunk', () => {
  expect(growth(1)).toBeNaN();
  for (const size of [1, 21, 22, 23, 24, 25, 26, 27, 28]) {
    expect([world.when(recordSize, size * GIB), world.when(recordSize, 0)].flat()).toHaveLength(1);
    world.pass(DAY);
  }
  expect(growth(29)).toBe(1);
  world.when(recordSize, 5 * GIB);
  world.pass(DAY / 2);
  expect(growth(6)).toBe(2);
});

it('has no cutoff until the owner sets one, and then keeps at least that long', () => {
  const cutoff = () => cutoffOf(world.read, new Date('2027-03-11T09:30:00Z'))?.toISOString();
  expect(cutoff()).toBeUndefined();
  world.when(applyDefinitions, { settings: { retention: 10 * 86_400 }, runners: [], remove: [], by: 'ada' });
  expect(cutoff()).toBe('2027-03-01T00:00:00.000Z');
});

it('words sizes', () => {
  expect([0, 1023, 1536, 20 * GIB].map(byteSize)).toEqual(['0 bytes', '1023 bytes', '1.5 KiB', '20 GiB']);
});
