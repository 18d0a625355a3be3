import fc from 'fast-check';
import { Timetable } from './timetable';

const assignment = (monitor, firstAt, interval_ms, more = {}) => ({
  monitor,
  probe: 'home',
  revision: 1,
  first_slot_at: new Date(firstAt).toISOString(),
  interval_ms,
  window_ms: 70_000,
  ...more,
});

it('gives each slot once, at its time, however often the same assignments come', () => {
  const shapes = fc.array(fc.tuple(fc.nat(5000), fc.integer({ min: 1000, max: 9000 })), { maxLength: 20 });
  const property = fc.property(shapes, (list) => {
    const assignments = list.map(([firstAt, interval], index) => assignment(`m${index}`, firstAt, interval));
    const timetable = new Timetable();
    const taken = [];
    timetable.assign(assignments);
    for (let now; (now = timetable.nextAt) < 30_000;) {
      expect(timetable.take(now - 1)).toBeUndefined();
      const due = timetable.take(now);
      taken.push(`${due.assignment.monitor} ${due.slot} ${now}`);
      if (taken.length % 3 === 0) timetable.assign(assignments);
    }
    const expected = list.flatMap(([firstAt, interval], index) =>
      Array.from(
        { length: Math.ceil((30_000 - firstAt) / interval) },
        (_, n) => `m${index} ${n} ${firstAt + n * interval}`,
      ),
    );
    expect(taken.sort()).toEqual(expected.sort());
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});

it('counts a late check for the newest slot, and starts a new revision from its own first', () => {
  const timetable = new Timetable();
  timetable.assign([assignment('a', 0, 1000)]);
  expect(timetable.take(7500)).toMatchObject({ slot: 7, missed: 0, until: 77_000 });
  expect(timetable.take(11_000)).toMatchObject({ slot: 11, missed: 3 });
  timetable.assign([assignment('a', 11_500, 1000, { revision: 2 })]);
  expect(timetable.take(11_500)).toMatchObject({ slot: 0, assignment: { revision: 2 } });
});

it('waits for the next slot when the window of the last has closed', () => {
  const timetable = new Timetable();
  timetable.assign([assignment('a', 0, 3_600_000)]);
  expect(timetable.take(80_000)).toBeUndefined();
  expect(timetable.nextAt).toBe(3_600_000);
});

it('checks each coming slot after a clock that was ahead is set back', () => {
  const times = fc.tuple(
    fc.nat(50_000),
    fc.integer({ min: 1001, max: 86_400_000 }),
    fc.integer({ min: 1000, max: 9000 }),
  );
  const property = fc.property(times, ([now, aheadMs, interval]) => {
    const timetable = new Timetable();
    timetable.assign([assignment('a', 5000, interval), assignment('b', 0, 10 ** 9)]);
    while (timetable.take(now + aheadMs));
    expect(timetable.take(now)).toBeUndefined();
    const slot = now < 5000 ? 0 : Math.floor((now - 5000) / interval) + 1;
    expect(timetable.nextAt).toBe(5000 + slot * interval);
    expect(timetable.take(timetable.nextAt)).toMatchObject({ assignment: { monitor: 'a' }, slot, missed: 0 });
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
});
