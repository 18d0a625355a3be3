import fc from 'fast-check';
import { parseJson, whereJsonBreaks } from './text';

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

it.each([
  ['{key: 1}', 'it goes wrong at line 1, column 2'],
  ['{\n  "key": hunter2\n}', 'it goes wrong at line 2, column 10'],
  ['[1, 2,]', 'it goes wrong at line 1, column 7'],
  ['{} {}', 'it goes wrong at line 1, column 4'],
  ['x at position 7', 'it goes wrong at line 1, column 1'],
  ['undefined', 'it goes wrong at line 1, column 1'],
  ['{"key": ', 'it ends too soon, at line 1, column 9'],
  ['"open', 'it ends too soon, at line 1, column 6'],
  ['', 'it ends too soon, at line 1, column 1'],
])('says where %j stops being JSON', (text, where) => {
  expect(whereJsonBreaks(text)).toBe(where);
});

it('finds a control character wherever it is put in JSON', () => {
  const holds = fc.property(fc.json({ stringUnit: 'grapheme-ascii' }), fc.nat(), (json, anywhere) => {
    const at = anywhere % (json.length + 1);
    expect(whereJsonBreaks(`${json.slice(0, at)}\x01${json.slice(at)}`)).toBe(
      `it goes wrong at line 1, column ${at + 1}`,
    );
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});

it('searches only the start of a long text', () => {
  expect(whereJsonBreaks(`[${'1,'.repeat(40_000)}x]`)).toBe('it goes wrong after its first 65536 characters');
});
