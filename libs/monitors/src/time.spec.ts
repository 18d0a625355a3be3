import fc from 'fast-check';
import { iso } from './time';

it('writes a time as Date does', () => {
  const times = fc.oneof(fc.integer({ min: 0, max: 1e15 }), fc.integer({ min: 0, max: 200_000 }));
  fc.assert(
    fc.property(times, (time) => iso(time) === new Date(time).toISOString()),
    { seed: 20270301, numRuns: 5000 },
  );
});
