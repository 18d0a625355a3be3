import fc from 'fast-check';
import { SeenIds } from './seen-ids';

it('never takes a seen id for new', () => {
  const seen = new SeenIds();
  const remembers = (ids) => {
    for (const id of ids) seen.add(id);
    return ids.every((id) => seen.add(id));
  };
  fc.assert(fc.property(fc.array(fc.string({ unit: 'binary' })), remembers), { seed: 7 });
});

it('knows nearly every new id for new, though ids differ only in their last digits', () => {
  const seen = new SeenIds();
  const mistaken = Array.from({ length: 200_000 }, (_, index) => `run/run_${index}`).filter((id) => seen.add(id));
  expect(mistaken.length).toBeLessThan(200);
});
