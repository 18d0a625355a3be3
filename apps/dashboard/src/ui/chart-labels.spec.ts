import fc from 'fast-check';
import { placeLabels, tickLabel } from './chart-labels';

it('keeps labels apart and inside the chart, and always places the newest', () => {
  const label = fc.record({ x: fc.integer({ min: 50, max: 400 }), width: fc.integer({ min: 1, max: 120 }) });
  const property = fc.property(fc.array(label, { minLength: 1 }), (unsorted) => {
    const labels = unsorted.toSorted((a, b) => a.x - b.x);
    const starts = placeLabels(labels, 50);
    expect(starts.at(-1)).toBeDefined();
    let end = 50;
    for (const [index, start] of starts.entries()) {
      if (start === undefined) continue;
      expect(start).toBeGreaterThanOrEqual(end);
      end = start + labels[index].width;
    }
  });
  fc.assert(property, { seed: 6 });
});

it('labels both of two marks that have room', () => {
  const labels = [200, 400].map((x) => ({ x, width: 90 }));
  expect(placeLabels(labels, 50)).toEqual([110, 310]);
});

it('names midnight by its day, and tells ticks apart that are seconds apart', () => {
  const midnight = new Date(2027, 2, 14).getTime();
  expect(tickLabel(midnight, 3_600_000)).toBe(tickLabel(midnight + 1000, 86_400_000));
  expect(tickLabel(midnight + 5000, 5000)).not.toBe(tickLabel(midnight + 10_000, 5000));
});
