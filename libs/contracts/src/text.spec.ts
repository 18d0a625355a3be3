import fc from 'fast-check';
import { parseJson } from './text';

it('keeps each digit of a long whole number, and reads all other JSON as it is', () => {
  const noise = fc.oneof(fc.jsonValue(), fc.constantFrom('"12345678901234567891', '\\', 0.12345678901234566));
  const holds = fc.property(noise, fc.bigInt({ min: -(2n ** 80n), max: 2n ** 80n }), (other, id) => {
    const json = JSON.stringify(other);
    const [before, read, after] = parseJson(`[${json},${id},${json}]`);
    expect([before, String(read), after]).toEqual([JSON.parse(json), String(id), JSON.parse(json)]);
    if (Number.isSafeInteger(Number(id))) expect(read).toBe(Number(id));
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});
